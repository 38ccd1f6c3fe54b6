// The producer clears the flag after an acknowledgement that it gets through the library's typed wait.
// launch: cleared_by_producer(gm(0))
// cards: 2
// cores: 1
// kernel: aiv
#include "kernel_operator.h"
#include "shmem.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void cleared_by_producer(GM_ADDR heap)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    __gm__ int32_t *bell = (__gm__ int32_t *)heap;
    __gm__ int32_t *thanks = bell + 16;
    if (aclshmem_my_pe() == 0) {
        aclshmem_int32_p(bell, 1, 1);
        aclshmem_int32_wait_until(thanks, ACLSHMEM_CMP_EQ, 1);
        aclshmem_int32_p(bell, 2, 1);
    } else {
        while (ReadGmByPassDCache(bell) != 1) {
        }
        aclshmem_int32_p(thanks, 1, 0);
    }
}
