// The set writes an unsigned word, which the library reads as signed.
// launch: library_waits_with_a_sign(gm(0))
// cards: 2
// cores: 1
// kernel: aiv
#include "kernel_operator.h"
#include "shmem.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void library_waits_with_a_sign(GM_ADDR work)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    int32_t me = aclshmem_my_pe();
    __gm__ int32_t *flag = (__gm__ int32_t *)work;
    if (me == 0) {
        aclshmem_uint32_p((__gm__ uint32_t *)flag, 0xFFFFFFFFu, 1);
    } else {
        aclshmem_signal_wait_until(flag, ACLSHMEM_CMP_EQ, -1);
    }
}
