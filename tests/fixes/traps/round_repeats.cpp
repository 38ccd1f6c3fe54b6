// Two passes of the loop wait for one value.
// launch: round_repeats(gm(0))
// cards: 1
// cores: 2
// kernel: aiv
#include "kernel_operator.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void round_repeats(GM_ADDR work)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    int32_t core = GetBlockIdx();
    __gm__ int32_t *flag = (__gm__ int32_t *)work;
    for (int32_t t = 0; t < 4; ++t) {
        if (core == 0) {
            WriteGmByPassDCache(flag, t / 2 + 1);
        } else {
            while (ReadGmByPassDCache(flag) < t / 2 + 1) {
            }
        }
    }
}
