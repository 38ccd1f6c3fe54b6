// The flag is raised after each row, so it vouches for the first row only. The replay sees the last set.
// launch: set_again_and_again(gm(0), gm(1))
// cards: 1
// cores: 2
// kernel: aiv
// unless: no race between two uses of the flag
#include "kernel_operator.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void set_again_and_again(GM_ADDR work, GM_ADDR out)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    __gm__ int32_t *started = (__gm__ int32_t *)work;
    __gm__ int32_t *rows = (__gm__ int32_t *)out;
    if (GetBlockIdx() == 0) {
        for (int32_t row = 0; row < 3; ++row) {
            rows[row * 16] = row;
            WriteGmByPassDCache(started, 1);
        }
    } else {
        while (ReadGmByPassDCache(started) != 1) {
        }
        // race: rows[256] = rows[32];

    }
}
