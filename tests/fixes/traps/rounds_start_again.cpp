// The loop of rounds is run twice.
// launch: rounds_start_again(gm(0))
// cards: 1
// cores: 2
// kernel: aiv
#include "kernel_operator.h"
using namespace AscendC;

__aicore__ inline void Step(__gm__ int32_t *f)
{
    for (int32_t t = 1; t < 3; ++t) {
        if (GetBlockIdx() == 0) {
            WriteGmByPassDCache(f, t);
        } else {
            while (ReadGmByPassDCache(f) < t) {
            }
        }
    }
}

extern "C" __global__ __aicore__ void rounds_start_again(GM_ADDR work)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    int32_t core = GetBlockIdx();
    __gm__ int32_t *flag = (__gm__ int32_t *)work;
    Step(flag);
    Step(flag);
}
