// One call moves the payload and adds to the counter. A scope round it would hide the payload.
// launch: put_with_signal_add(gm(0), gm(1))
// cards: 3
// cores: 1
// kernel: aiv
#include "kernel_operator.h"
#include "shmem.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void put_with_signal_add(GM_ADDR heap, GM_ADDR out)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    __gm__ int32_t *count = (__gm__ int32_t *)heap;
    __gm__ int32_t *letters = count + 64;
    const int32_t me = aclshmem_my_pe();
    aclshmem_int32_put_signal(letters + me * 16, (__gm__ int32_t *)out, 16, count, 1, ACLSHMEM_SIGNAL_ADD, 0);
    if (me == 0) {
        // race: ((__gm__ int32_t *)out)[64] = letters[16];

        while (ReadGmByPassDCache(count) < aclshmem_n_pes()) {
        }
        ((__gm__ int32_t *)out)[64] = letters[16];
    }
}
