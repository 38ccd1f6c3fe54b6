// One scalar store on shmem's heap, and one poll of it from another card.
// launch: scalar_signal(gm(0), gm(1))
// cards: 2
// cores: 1
// kernel: aiv
// safety: safe
#include "kernel_operator.h"
#include "shmem.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void scalar_signal(GM_ADDR heap, GM_ADDR out)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    __gm__ uint64_t *letter = (__gm__ uint64_t *)heap;
    __gm__ uint64_t *bell = letter + 32;
    if (aclshmem_my_pe() == 0) {
        *(__gm__ uint64_t *)aclshmem_ptr(letter, 1) = 42;
        aclshmem_quiet();
        __gm__ uint64_t *remote = (__gm__ uint64_t *)aclshmem_ptr(bell, 1);
        *remote = 7;
        dcci_cacheline((__gm__ uint8_t *)remote);
    } else {
        // race: *(__gm__ uint64_t *)out = *letter;

        while (*bell != 7) {
            dcci_cacheline((__gm__ uint8_t *)bell);
        }
        *(__gm__ uint64_t *)out = *letter;
    }
}
