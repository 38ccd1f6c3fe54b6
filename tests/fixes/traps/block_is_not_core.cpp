// The guard names a block, which has two vector cores, and only the second of them sets.
// launch: block_is_not_core(gm(0))
// cards: 1
// cores: 2
// kernel: mix
#include "kernel_operator.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void block_is_not_core(GM_ADDR work)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2);
    __gm__ int32_t *ready = (__gm__ int32_t *)work;
    int32_t block = GetBlockIdx();
    if ASCEND_IS_AIV {
        block /= 2;
        if (block == 1 && GetSubBlockIdx() == 1) {
            WriteGmByPassDCache(ready, 1);
        }
    } else {
        while (ReadGmByPassDCache(ready) != 1) {
        }
    }
}
