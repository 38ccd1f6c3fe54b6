// Success and timeout both leave by `break`.
// launch: timeout_by_break(gm(0), 200)
// cards: 3
// cores: 1
// kernel: aiv
#include "kernel_operator.h"
#include "shmem.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void timeout_by_break(GM_ADDR heap, int64_t patience)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    __gm__ int32_t *go = (__gm__ int32_t *)heap;
    if (aclshmem_my_pe() == 0) {
        aclshmem_int32_p(go, 1, 1);
        return;
    }
    const int64_t deadline = GetSystemCycle() + patience;
    while (true) {
        if (ReadGmByPassDCache(go) == 1) break;
        else if (GetSystemCycle() > deadline) break;
    }
}
