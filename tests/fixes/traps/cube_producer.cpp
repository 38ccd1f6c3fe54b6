// The producer is a cube core, and a vector core has the same index.
// launch: cube_producer(gm(0), gm(1))
// cards: 1
// cores: 2
// kernel: mix
#include "kernel_operator.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void cube_producer(GM_ADDR work, GM_ADDR out)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2);
    __gm__ int32_t *ready = (__gm__ int32_t *)work;
    __gm__ int32_t *rows = (__gm__ int32_t *)out;
    if ASCEND_IS_AIC {
        if (GetBlockIdx() == 1) {
            rows[0] = 42;
            WriteGmByPassDCache(ready, 1);
        }
    }
    if ASCEND_IS_AIV {
        while (ReadGmByPassDCache(ready) != 1) {
        }
        rows[16 + GetBlockIdx() * 16] = rows[0];
    }
}
