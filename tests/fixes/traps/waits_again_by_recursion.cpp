// The helper calls itself and so waits a second time.
// launch: waits_again_by_recursion(gm(0))
// cards: 1
// cores: 2
// kernel: aiv
#include "kernel_operator.h"
using namespace AscendC;

__aicore__ inline void Wait(__gm__ int32_t *f, int k)
{
    while (ReadGmByPassDCache(f) != 1) {
    }
    if (k) Wait(f, k - 1);
}

extern "C" __global__ __aicore__ void waits_again_by_recursion(GM_ADDR work)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    int32_t core = GetBlockIdx();
    __gm__ int32_t *flag = (__gm__ int32_t *)work;
    if (core == 1) {
        WriteGmByPassDCache(flag, 1);
    } else {
        Wait(flag, 1);
    }
}
