// The loop round the wait has a macro for its header.
// launch: waits_in_a_loop_macro(gm(0))
// cards: 1
// cores: 2
// kernel: aiv
#include "kernel_operator.h"
using namespace AscendC;

#define REPEAT(k) for (int i = 0; i < k; ++i)

extern "C" __global__ __aicore__ void waits_in_a_loop_macro(GM_ADDR work)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    int32_t core = GetBlockIdx();
    __gm__ int32_t *flag = (__gm__ int32_t *)work;
    if (core == 1) {
        WriteGmByPassDCache(flag, 1);
    } else {
        REPEAT(2) {
            while (ReadGmByPassDCache(flag) != 1) {
            }
        }
    }
}
