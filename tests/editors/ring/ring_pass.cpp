#include "kernel_operator.h"
#include "ring_signal.h"

// Each card signals the next one in the ring, then waits for the one before it.
extern "C" __global__ __aicore__ void ring_pass(GM_ADDR sync)
{
    __gm__ int32_t *ready = (__gm__ int32_t *)sync;
    int next = (aclshmem_my_pe() + 1) % aclshmem_n_pes();

    NotifyPeer(ready, next);

    while (*ready != 1) {
        dcci_cacheline((__gm__ uint8_t *)ready);
    }
}
