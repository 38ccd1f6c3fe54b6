// Only core 0 of each card takes part in the barrier between cards.
// launch: leader_barrier(gm(0))
// cards: 2
// cores: 2
// kernel: aiv
#include "kernel_operator.h"
#include "shmem.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void leader_barrier(GM_ADDR heap)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    __gm__ int32_t *arrived = (__gm__ int32_t *)heap;
    if (GetBlockIdx() == 0) {
        for (int32_t peer = 0; peer < aclshmem_n_pes(); ++peer) {
            aclshmem_int32_atomic_add(arrived, 1, peer);
        }
        while (ReadGmByPassDCache(arrived) < aclshmem_n_pes()) {
        }
    }
}
