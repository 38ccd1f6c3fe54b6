// A second set of the flag hides in a macro.
// launch: unseen_setter(gm(0), 1)
// cards: 2
// cores: 1
// kernel: aiv
#include "kernel_operator.h"
#include "shmem.h"
using namespace AscendC;

#define RING(flag, rank) aclshmem_int32_p(flag, 1, rank)

extern "C" __global__ __aicore__ void unseen_setter(GM_ADDR heap, int32_t hurry)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    __gm__ int32_t *bell = (__gm__ int32_t *)heap;
    if (aclshmem_my_pe() == 1) {
        while (ReadGmByPassDCache(bell) != 1) {
        }
    } else if (hurry) {
        RING(bell, 1);
    } else {
        aclshmem_int32_p(bell, 1, 1);
    }
}
