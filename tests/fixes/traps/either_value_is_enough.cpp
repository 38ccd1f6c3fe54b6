// One of two values is written, and the wait asks only for the lower.
// launch: either_value_is_enough(gm(0), 3)
// cards: 1
// cores: 2
// kernel: aiv
#include "kernel_operator.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void either_value_is_enough(GM_ADDR work, int32_t n)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    int32_t core = GetBlockIdx();
    __gm__ int32_t *flag = (__gm__ int32_t *)work;
    if (core == 1) {
        if (n > 5) {
            WriteGmByPassDCache(flag, 1);
        } else {
            WriteGmByPassDCache(flag, 2);
        }
    } else {
        while (ReadGmByPassDCache(flag) < 1) {
        }
    }
}
