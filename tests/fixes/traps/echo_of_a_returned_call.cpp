// Nothing runs behind a SyncAll that is returned.
// launch: echo_of_a_returned_call(gm(0))
// cards: 2
// cores: 2
// kernel: aiv
#include "kernel_operator.h"
#include "shmem.h"
using namespace AscendC;

__aicore__ inline void Meet()
{
    return SyncAll<true>();
}

extern "C" __global__ __aicore__ void echo_of_a_returned_call(GM_ADDR work)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    int32_t me = aclshmem_my_pe();
    __gm__ int32_t *flag = (__gm__ int32_t *)work;
    if (GetBlockIdx() == 0) {
        aclshmem_int32_p(flag, 1, 1 - me);
        while (ReadGmByPassDCache(flag) != 1) {
        }
        SyncAll<true>();
    } else {
        Meet();
    }
}
