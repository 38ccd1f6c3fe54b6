// Vector core 0 and cube core 0 both wait, and have the same index.
// launch: both_kinds_wait(gm(0))
// cards: 1
// cores: 1
// kernel: mix
#include "kernel_operator.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void both_kinds_wait(GM_ADDR work)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2);
    __gm__ int32_t *ready = (__gm__ int32_t *)work;
    if ASCEND_IS_AIV {
        if (GetBlockIdx() == 1) {
            WriteGmByPassDCache(ready, 1);
        }
    }
    while (ReadGmByPassDCache(ready) != 1) {
    }
}
