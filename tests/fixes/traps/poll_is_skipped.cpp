// The loop's first test is on a variable that may already say "done".
// launch: poll_is_skipped(gm(0), 1)
// cards: 2
// cores: 1
// kernel: aiv
#include "kernel_operator.h"
#include "shmem.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void poll_is_skipped(GM_ADDR heap, int32_t cached)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    __gm__ int32_t *go = (__gm__ int32_t *)heap;
    if (aclshmem_my_pe() == 0) {
        if (cached == 0) aclshmem_int32_p(go, 1, 1);
        return;
    }
    int32_t seen = cached;
    while (seen != 1) {
        seen = ReadGmByPassDCache(go);
    }
}
