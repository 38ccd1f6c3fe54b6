// A rising flag with no acknowledgement, between two cores. The producer may run ahead.
// launch: reused_core_flag(gm(0), gm(1), 3)
// cards: 1
// cores: 2
// kernel: aiv
// safety: safe review
#include "kernel_operator.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void reused_core_flag(GM_ADDR work, GM_ADDR out, int32_t steps)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    __gm__ int32_t *progress = (__gm__ int32_t *)work;
    __gm__ int32_t *rows = (__gm__ int32_t *)out;
    for (int32_t step = 1; step <= steps; ++step) {
        if (GetBlockIdx() == 0) {
            rows[step * 16] = step;
            WriteGmByPassDCache(progress, step);
        } else if (GetBlockIdx() == 1) {
            // race: if (step == 1) rows[0] = rows[16];

            while (ReadGmByPassDCache(progress) < step) {
            }
            rows[0] += rows[step * 16];
        }
    }
}
