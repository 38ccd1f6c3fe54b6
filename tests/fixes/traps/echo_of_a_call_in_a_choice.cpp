// One core's SyncAll is in an arm of a `?:`, behind which every core goes on.
// launch: echo_of_a_call_in_a_choice(gm(0))
// cards: 2
// cores: 2
// kernel: aiv
#include "kernel_operator.h"
#include "shmem.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void echo_of_a_call_in_a_choice(GM_ADDR work)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    int32_t me = aclshmem_my_pe();
    __gm__ int32_t *flag = (__gm__ int32_t *)work;
    if (GetBlockIdx() == 0) {
        aclshmem_int32_p(flag, 1, 1 - me);
        while (ReadGmByPassDCache(flag) != 1) {
        }
    }
    GetBlockIdx() == 0 ? SyncAll<true>() : (void)0;
    if (GetBlockIdx() != 0) SyncAll<true>();
}
