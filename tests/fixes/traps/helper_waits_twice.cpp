// The consumer calls the poll twice, with no loop in sight.
// launch: helper_waits_twice(gm(0), gm(1))
// cards: 1
// cores: 2
// kernel: aiv
#include "kernel_operator.h"
using namespace AscendC;

__aicore__ inline void Await(__gm__ int32_t *ready)
{
    while (ReadGmByPassDCache(ready) != 1) {
    }
}

extern "C" __global__ __aicore__ void helper_waits_twice(GM_ADDR work, GM_ADDR out)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    __gm__ int32_t *ready = (__gm__ int32_t *)work;
    __gm__ int32_t *rows = (__gm__ int32_t *)out;
    if (GetBlockIdx() == 0) {
        rows[0] = 42;
        WriteGmByPassDCache(ready, 1);
    } else {
        Await(ready);
        rows[16] = rows[0];
        Await(ready);
        rows[32] = rows[0];
    }
}
