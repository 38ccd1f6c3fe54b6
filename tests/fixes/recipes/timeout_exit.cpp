// Card 1 is told and card 2 never is, so it gives up: that exit must close the scope and not report.
// launch: timeout_exit(gm(0), gm(1), 300)
// cards: 3
// cores: 1
// kernel: aiv
// safety: safe review
#include "kernel_operator.h"
#include "shmem.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void timeout_exit(GM_ADDR heap, GM_ADDR out, int64_t patience)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    __gm__ int32_t *go = (__gm__ int32_t *)heap;
    __gm__ int32_t *order = go + 16;
    if (aclshmem_my_pe() == 0) {
        aclshmem_int32_p(order, 42, 1);
        aclshmem_quiet();
        aclshmem_int32_p(go, 1, 1);
        return;
    }
    // race: *(__gm__ int32_t *)out = *order;

    const int64_t began = GetSystemCycle();
    while (ReadGmByPassDCache(go) != 1) {
        if (GetSystemCycle() - began > patience) return;
    }
    *(__gm__ int32_t *)out = *order;
}
