// The loop does other work while it waits, which a scope round the whole loop would hide.
// launch: payload_in_the_poll(gm(0), gm(1))
// cards: 1
// cores: 2
// kernel: aiv
#include "kernel_operator.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void payload_in_the_poll(GM_ADDR work, GM_ADDR out)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    __gm__ int32_t *ready = (__gm__ int32_t *)work;
    __gm__ int32_t *rows = (__gm__ int32_t *)out;
    if (GetBlockIdx() == 0) {
        // race: rows[0] = 1;

        WriteGmByPassDCache(ready, 1);
    } else {
        do {
            rows[16] += rows[0];
        } while (ReadGmByPassDCache(ready) != 1);
    }
}
