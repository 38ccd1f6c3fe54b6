// Every core of every card adds to each card's counter, and waits for all of them.
// launch: npu_barrier(gm(0), gm(1))
// cards: 2
// cores: 2
// kernel: aiv
// safety: safe review
#include "kernel_operator.h"
#include "shmem.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void npu_barrier(GM_ADDR heap, GM_ADDR out)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    __gm__ int32_t *arrived = (__gm__ int32_t *)heap;
    __gm__ int32_t *inbox = arrived + 64;
    const int32_t ranks = aclshmem_n_pes();
    const int32_t core = GetBlockIdx();
    const int32_t cores = GetBlockNum();
    aclshmem_int32_p(inbox + (core + 1) % cores * 16, core, (aclshmem_my_pe() + 1) % ranks);
    aclshmem_quiet();
    // race: ((__gm__ int32_t *)out)[core * 16] = inbox[core * 16];

    for (int32_t peer = 0; peer < ranks; ++peer) {
        aclshmem_int32_atomic_add(arrived, 1, peer);
    }
    while (ReadGmByPassDCache(arrived) < ranks * cores) {
    }
    ((__gm__ int32_t *)out)[core * 16] = inbox[core * 16];
}
