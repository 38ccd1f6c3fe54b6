// A macro repeats its argument.
// launch: waits_again_by_macro(gm(0))
// cards: 1
// cores: 2
// kernel: aiv
#include "kernel_operator.h"
using namespace AscendC;

__aicore__ inline void Wait(__gm__ int32_t *f)
{
    while (ReadGmByPassDCache(f) != 1) {
    }
}

#define TWICE(x) x; x

extern "C" __global__ __aicore__ void waits_again_by_macro(GM_ADDR work)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    int32_t core = GetBlockIdx();
    __gm__ int32_t *flag = (__gm__ int32_t *)work;
    if (core == 1) {
        WriteGmByPassDCache(flag, 1);
    } else {
        TWICE(Wait(flag));
    }
}
