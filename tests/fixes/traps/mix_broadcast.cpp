// A MIX kernel has twice as many vector cores as `GetBlockNum()`, and each of them waits.
// launch: mix_broadcast(gm(0), gm(1))
// cards: 1
// cores: 2
// kernel: mix
#include "kernel_operator.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void mix_broadcast(GM_ADDR work, GM_ADDR out)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2);
    if ASCEND_IS_AIC {
        return;
    }
    __gm__ int32_t *ready = (__gm__ int32_t *)work;
    __gm__ int32_t *rows = (__gm__ int32_t *)out;
    if (GetBlockIdx() == 2) {
        rows[0] = 42;
        WriteGmByPassDCache(ready, 1);
    }
    // race: rows[16 + GetBlockIdx() * 16] = rows[0];

    while (ReadGmByPassDCache(ready) != 1) {
    }
    rows[16 + GetBlockIdx() * 16] = rows[0];
}
