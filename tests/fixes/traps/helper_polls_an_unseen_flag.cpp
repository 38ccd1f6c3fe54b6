// The writer of the flag of one of the helper's calls cannot be traced.
// launch: helper_polls_an_unseen_flag(gm(0), gm(1))
// cards: 1
// cores: 2
// kernel: aiv
#include "kernel_operator.h"
using namespace AscendC;

__aicore__ inline void Wait(__gm__ int32_t *f)
{
    while (ReadGmByPassDCache(f) == 0) {
    }
}

__aicore__ inline void Fill(uint64_t a)
{
    *(__gm__ int32_t *)(a ^ 0) = 1;
}

extern "C" __global__ __aicore__ void helper_polls_an_unseen_flag(GM_ADDR work, GM_ADDR out)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    int32_t core = GetBlockIdx();
    __gm__ int32_t *flag = (__gm__ int32_t *)work;
    if (core == 0) {
        WriteGmByPassDCache(flag, 2);
    }
    if (core == 0) {
        Fill((uint64_t)out);
        Wait((__gm__ int32_t *)out);
    } else {
        Wait(flag);
    }
}
