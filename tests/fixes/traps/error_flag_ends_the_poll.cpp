// The poll also ends on a local condition that is no timeout.
// launch: error_flag_ends_the_poll(gm(0), 1)
// cards: 2
// cores: 1
// kernel: aiv
#include "kernel_operator.h"
#include "shmem.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void error_flag_ends_the_poll(GM_ADDR heap, int32_t skip)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    __gm__ int32_t *go = (__gm__ int32_t *)heap;
    if (aclshmem_my_pe() == 0) {
        if (!skip) aclshmem_int32_p(go, 1, 1);
        return;
    }
    while (!skip && ReadGmByPassDCache(go) != 1) {
    }
}
