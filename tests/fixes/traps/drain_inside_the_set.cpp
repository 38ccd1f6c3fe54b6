// The only drain of the payload is inside the helper that sets the flag, which stores data too.
// launch: drain_inside_the_set(gm(0), gm(1))
// cards: 2
// cores: 1
// kernel: aiv
#include "kernel_operator.h"
#include "shmem.h"
using namespace AscendC;

template <typename T> __aicore__ inline void Publish(__gm__ T *address, T value)
{
    PipeBarrier<PIPE_ALL>();
    *address = value;
    dcci_cacheline((__gm__ uint8_t *)address);
}

extern "C" __global__ __aicore__ void drain_inside_the_set(GM_ADDR heap, GM_ADDR out)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    __gm__ int32_t *bell = (__gm__ int32_t *)heap;
    __gm__ int32_t *letter = bell + 64;
    Publish((__gm__ int32_t *)out + 64, 5);
    // race: Publish((__gm__ int32_t *)aclshmem_ptr(letter + 32, 0), 5);

    if (aclshmem_my_pe() == 0) {
        aclshmem_int32_put_nbi(letter, (__gm__ int32_t *)out, 16, 1);
        Publish((__gm__ int32_t *)aclshmem_ptr(bell, 1), 1);
    } else {
        while (ReadGmByPassDCache(bell) != 1) {
        }
        *(__gm__ int32_t *)out = letter[0];
    }
}
