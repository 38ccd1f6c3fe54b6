// The producer publishes only even steps, and the poll keeps no copy of what it saw.
// launch: every_other_step_between_cards(gm(0), 4)
// cards: 2
// cores: 1
// kernel: aiv
#include "kernel_operator.h"
#include "shmem.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void every_other_step_between_cards(GM_ADDR heap, int32_t steps)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    __gm__ int32_t *progress = (__gm__ int32_t *)heap;
    for (int32_t step = 1; step <= steps; ++step) {
        if (aclshmem_my_pe() == 0) {
            if (step % 2 != 0) continue;
            aclshmem_int32_p(progress, step, 1);
        } else {
            while (ReadGmByPassDCache(progress) < step) {
            }
        }
    }
}
