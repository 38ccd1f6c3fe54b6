// One core polls the same flag in two places.
// launch: two_polls_one_set(gm(0), gm(1))
// cards: 1
// cores: 2
// kernel: aiv
#include "kernel_operator.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void two_polls_one_set(GM_ADDR work, GM_ADDR out)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    __gm__ int32_t *ready = (__gm__ int32_t *)work;
    __gm__ int32_t *rows = (__gm__ int32_t *)out;
    if (GetBlockIdx() == 0) {
        rows[0] = 42;
        WriteGmByPassDCache(ready, 1);
        return;
    }
    while (ReadGmByPassDCache(ready) != 1) {
    }
    rows[16] = rows[0];
    while (ReadGmByPassDCache(ready) != 1) {
    }
    rows[32] = rows[0];
}
