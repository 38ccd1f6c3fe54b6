// Card 2 is never told. It leaves the loop by the same door as card 1, which is.
// launch: timeout_in_condition(gm(0), 200)
// cards: 3
// cores: 1
// kernel: aiv
#include "kernel_operator.h"
#include "shmem.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void timeout_in_condition(GM_ADDR heap, int32_t patience)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    __gm__ int32_t *go = (__gm__ int32_t *)heap;
    if (aclshmem_my_pe() == 0) {
        aclshmem_int32_p(go, 1, 1);
        return;
    }
    int32_t tries = 0;
    while (ReadGmByPassDCache(go) != 1 && ++tries < patience) {
    }
}
