// The timeout leaves by `goto`, and the caller of the other poll ignores its result.
// launch: timeout_by_goto(gm(0), gm(1), 200)
// cards: 3
// cores: 1
// kernel: aiv
#include "kernel_operator.h"
#include "shmem.h"
using namespace AscendC;

__aicore__ inline bool TryAwait(__gm__ int32_t *flag, int32_t patience)
{
    const int64_t deadline = GetSystemCycle() + patience;
    while (ReadGmByPassDCache(flag) == 0) {
        if (GetSystemCycle() > deadline) { return false; }
    }
    return true;
}

extern "C" __global__ __aicore__ void timeout_by_goto(GM_ADDR heap, GM_ADDR out, int32_t patience)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    __gm__ int32_t *go = (__gm__ int32_t *)heap;
    __gm__ int32_t *stop = go + 16;
    if (aclshmem_my_pe() == 0) {
        aclshmem_int32_p(go, 1, 1);
        aclshmem_int32_p(stop, 1, 1);
        return;
    }
    TryAwait(go, patience);
    while (ReadGmByPassDCache(stop) != 1) {
        if (--patience == 0) goto done;
    }
    *(__gm__ int32_t *)out = 1;
done:
    ((__gm__ int32_t *)out)[16] = patience;
}
