// One set serves one wait, but this consumer passes the poll once for each row.
// launch: waits_twice(gm(0), gm(1))
// cards: 1
// cores: 2
// kernel: aiv
#include "kernel_operator.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void waits_twice(GM_ADDR work, GM_ADDR out)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    __gm__ int32_t *ready = (__gm__ int32_t *)work;
    __gm__ int32_t *rows = (__gm__ int32_t *)out;
    if (GetBlockIdx() == 0) {
        rows[0] = 42;
        WriteGmByPassDCache(ready, 1);
    } else {
        for (int32_t row = 1; row < 4; ++row) {
            while (ReadGmByPassDCache(ready) != 1) {
            }
            rows[row * 16] = rows[0];
        }
    }
}
