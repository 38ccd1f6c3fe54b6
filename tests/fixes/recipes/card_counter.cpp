// Every card adds to a counter on card 0, which waits for the total.
// launch: card_counter(gm(0), gm(1))
// cards: 3
// cores: 1
// kernel: aiv
// safety: safe review
#include "kernel_operator.h"
#include "shmem.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void card_counter(GM_ADDR heap, GM_ADDR out)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    __gm__ int32_t *votes = (__gm__ int32_t *)heap;
    __gm__ int32_t *ballots = votes + 64;
    const int32_t me = aclshmem_my_pe();
    const int32_t ranks = aclshmem_n_pes();
    aclshmem_int32_p(ballots + me * 16, me + 1, 0);
    aclshmem_quiet();
    aclshmem_int32_atomic_add(votes, 1, 0);
    if (me == 0) {
        // race: *(__gm__ int32_t *)out = ballots[16];

        while (*(volatile __gm__ int32_t *)votes < ranks) {
            dcci_cacheline((__gm__ uint8_t *)votes);
        }
        for (int32_t rank = 0; rank < ranks; ++rank) {
            *(__gm__ int32_t *)out += ballots[rank * 16];
        }
    }
}
