// Another core than the guard's jumps to the set.
// launch: jump_past_the_guard(gm(0), 3)
// cards: 1
// cores: 3
// kernel: aiv
#include "kernel_operator.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void jump_past_the_guard(GM_ADDR work, int32_t n)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    int32_t core = GetBlockIdx();
    __gm__ int32_t *flag = (__gm__ int32_t *)work;
    if (core == 1) goto set;
    if (core == 0) {
        if (n < 5) return;
set:
        WriteGmByPassDCache(flag, 1);
        return;
    }
    while (ReadGmByPassDCache(flag) != 1) {
    }
}
