// The value rises in only one pass of the loop.
// launch: round_moves_now_and_then(gm(0))
// cards: 1
// cores: 2
// kernel: aiv
#include "kernel_operator.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void round_moves_now_and_then(GM_ADDR work)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    int32_t core = GetBlockIdx();
    __gm__ int32_t *flag = (__gm__ int32_t *)work;
    int32_t v = 1;
    for (int32_t t = 0; t < 4; ++t) {
        if (t == 2) ++v;
        if (core == 0) {
            WriteGmByPassDCache(flag, v);
        } else {
            while (ReadGmByPassDCache(flag) < v) {
            }
        }
    }
}
