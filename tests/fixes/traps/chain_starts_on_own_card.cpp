// The first card sets its own flag, with a store that is no set between cards.
// launch: chain_starts_on_own_card(gm(0))
// cards: 3
// cores: 1
// kernel: aiv
#include "kernel_operator.h"
#include "shmem.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void chain_starts_on_own_card(GM_ADDR work)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    int32_t me = aclshmem_my_pe();
    __gm__ int32_t *flag = (__gm__ int32_t *)work;
    if (me == 0) {
        *flag = 1;
    }
    while (ReadGmByPassDCache(flag) == 0) {
    }
    if (me < 2) aclshmem_int32_p(flag, 1, me + 1);
}
