// The producer publishes only even steps, though both sides name the same variable.
// launch: every_other_step(gm(0), 4)
// cards: 1
// cores: 2
// kernel: aiv
#include "kernel_operator.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void every_other_step(GM_ADDR work, int32_t steps)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    __gm__ int32_t *progress = (__gm__ int32_t *)work;
    for (int32_t step = 1; step <= steps; ++step) {
        if (GetBlockIdx() == 0) {
            if (step % 2 == 0) {
                WriteGmByPassDCache(progress, step);
            }
        } else {
            while (ReadGmByPassDCache(progress) < step) {
            }
        }
    }
}
