// The producer counts in twos and the waiter in ones.
// launch: step_differs_by_core(gm(0))
// cards: 1
// cores: 2
// kernel: aiv
#include "kernel_operator.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void step_differs_by_core(GM_ADDR work)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    int32_t core = GetBlockIdx();
    __gm__ int32_t *flag = (__gm__ int32_t *)work;
    for (int32_t t = 1; t < 4; t += 2 - core) {
        if (core == 0) {
            WriteGmByPassDCache(flag, t);
        } else {
            while (ReadGmByPassDCache(flag) < t) {
            }
        }
    }
}
