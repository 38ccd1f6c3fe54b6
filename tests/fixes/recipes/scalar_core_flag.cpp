// One core hands a result to another, past the data cache.
// launch: scalar_core_flag(gm(0), gm(1))
// cards: 1
// cores: 2
// kernel: aiv
// safety: safe review
#include "kernel_operator.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void scalar_core_flag(GM_ADDR work, GM_ADDR out)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    __gm__ uint32_t *ready = (__gm__ uint32_t *)work;
    __gm__ uint32_t *result = (__gm__ uint32_t *)out;
    if (GetBlockIdx() == 1) {
        result[0] = 42;
        WriteGmByPassDCache(ready, 1u);
    } else if (GetBlockIdx() == 0) {
        // race: result[16] = result[0];

        while (ReadGmByPassDCache(ready) != 1u) {
        }
        result[16] = result[0];
    }
}
