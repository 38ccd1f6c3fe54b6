// The flag differs from the argument from the start.
// launch: waits_for_a_change(gm(0), 3)
// cards: 1
// cores: 2
// kernel: aiv
// unless: initial value never ends
#include "kernel_operator.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void waits_for_a_change(GM_ADDR work, int32_t n)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    int32_t core = GetBlockIdx();
    __gm__ int32_t *flag = (__gm__ int32_t *)work;
    if (core == 1) {
        if (n > 5) WriteGmByPassDCache(flag, 1);
    } else {
        while (ReadGmByPassDCache(flag) == n) {
        }
    }
}
