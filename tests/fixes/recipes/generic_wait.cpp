// One helper, whose pointer type is a template's, waits for two flags. Each call has its own fix.
// launch: generic_wait(gm(0), gm(1), gm(2))
// cards: 2
// cores: 1
// kernel: aiv
// safety: safe
#include "kernel_operator.h"
#include "shmem.h"
using namespace AscendC;

template <typename Pointer> __aicore__ inline void Wait(Pointer flag)
{
    while (*flag != 1) {
        dcci(flag, 0);
    }
}

extern "C" __global__ __aicore__ void generic_wait(GM_ADDR ping, GM_ADDR pong, GM_ADDR data)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    __gm__ int32_t *letter = (__gm__ int32_t *)data;
    if (aclshmem_my_pe() == 0) {
        aclshmem_int32_p(letter, 42, 1);
        aclshmem_quiet();
        aclshmem_int32_p((__gm__ int32_t *)ping, 1, 1);
        // race: letter[16] = *letter;

        Wait((__gm__ int32_t *)pong);
        letter[16] = *letter;
    } else {
        Wait((__gm__ int32_t *)ping);
        aclshmem_int32_p(letter, *letter + 1, 0);
        aclshmem_quiet();
        aclshmem_int32_p((__gm__ int32_t *)pong, 1, 0);
    }
}
