// An ADD reports nothing, while the library's wait reports the total. That hangs the sanitizer as it is.
// launch: library_counter(gm(0))
// cards: 3
// cores: 1
// kernel: aiv
// drops: sigwait 0x2000000000 GE 3
#include "kernel_operator.h"
#include "shmem.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void library_counter(GM_ADDR heap)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    __gm__ int32_t *votes = (__gm__ int32_t *)heap;
    aclshmemx_signal_op(votes, 1, ACLSHMEM_SIGNAL_ADD, 0);
    if (aclshmem_my_pe() == 0) {
        aclshmem_signal_wait_until(votes, ACLSHMEM_CMP_GE, aclshmem_n_pes());
    }
}
