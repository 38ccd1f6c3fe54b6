// The helper returns the flag or gives up, and its caller looks only afterwards.
// launch: helper_times_out(gm(0), gm(1), 100)
// cards: 3
// cores: 1
// kernel: aiv
#include "kernel_operator.h"
#include "shmem.h"
using namespace AscendC;

__aicore__ inline int32_t AwaitValue(__gm__ int32_t *flag, int32_t patience)
{
    const int64_t deadline = GetSystemCycle() + patience;
    while (true) {
        dcci_cacheline((__gm__ uint8_t *)flag);
        if (*flag == 1) return *flag;
        if (GetSystemCycle() > deadline) return -1;
    }
}

extern "C" __global__ __aicore__ void helper_times_out(GM_ADDR heap, GM_ADDR out, int32_t patience)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    __gm__ int32_t *go = (__gm__ int32_t *)heap;
    if (aclshmem_my_pe() == 0) {
        aclshmem_int32_p(go, 1, 1);
        return;
    }
    const int32_t result = AwaitValue(go, patience);
    *(__gm__ int32_t *)out = result;
}
