// The poll is a helper that leaves by `return`, and rereads the flag as it does.
// launch: poll_returns(gm(0), gm(1))
// cards: 2
// cores: 1
// kernel: aiv
// safety: safe review
#include "kernel_operator.h"
#include "shmem.h"
using namespace AscendC;

__aicore__ inline int32_t AwaitValue(__gm__ int32_t *flag, int32_t wanted)
{
    do {
        dcci_cacheline((__gm__ uint8_t *)flag);
        if (*flag == wanted) {
            return *flag;
        }
    } while (true);
    return -1;
}

extern "C" __global__ __aicore__ void poll_returns(GM_ADDR heap, GM_ADDR out)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    __gm__ int32_t *bell = (__gm__ int32_t *)heap;
    __gm__ int32_t *letter = bell + 16;
    const int32_t other = 1 - aclshmem_my_pe();
    aclshmem_int32_p(letter, 42, other);
    aclshmem_quiet();
    aclshmem_int32_p(bell, 5, other);
    // race: *(__gm__ int32_t *)out = *letter;

    const int32_t seen = AwaitValue(bell, 5);
    *(__gm__ int32_t *)out = seen + *letter;
}
