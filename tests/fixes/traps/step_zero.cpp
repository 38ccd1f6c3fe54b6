// The steps count from 0, so the first wait passes before anything is set.
// launch: step_zero(gm(0), gm(1), 3)
// cards: 1
// cores: 2
// kernel: aiv
#include "kernel_operator.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void step_zero(GM_ADDR work, GM_ADDR out, int32_t steps)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    __gm__ int32_t *progress = (__gm__ int32_t *)work;
    __gm__ int32_t *rows = (__gm__ int32_t *)out;
    for (int32_t step = 0; step < steps; ++step) {
        if (GetBlockIdx() == 0) {
            rows[step * 16] = step;
            WriteGmByPassDCache(progress, step);
        } else {
            while (ReadGmByPassDCache(progress) < step) {
            }
            // race: if (step == 0) rows[256] = rows[0];

        }
    }
}
