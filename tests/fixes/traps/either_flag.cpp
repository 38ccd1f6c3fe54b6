// The poll ends on either of two flags, and only one is ever set.
// launch: either_flag(gm(0), 1)
// cards: 2
// cores: 1
// kernel: aiv
#include "kernel_operator.h"
#include "shmem.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void either_flag(GM_ADDR heap, int32_t failed)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    __gm__ int32_t *done = (__gm__ int32_t *)heap;
    __gm__ int32_t *aborted = done + 16;
    if (aclshmem_my_pe() == 0) {
        if (failed)
            aclshmem_int32_p(aborted, 1, 1);
        else
            aclshmem_int32_p(done, 1, 1);
    } else {
        while (ReadGmByPassDCache(done) != 1 && ReadGmByPassDCache(aborted) != 1) {
        }
    }
}
