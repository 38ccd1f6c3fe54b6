// The producer writes its own memory, and the others poll it there.
// launch: remote_poll(gm(0), gm(1))
// cards: 3
// cores: 1
// kernel: aiv
#include "kernel_operator.h"
#include "shmem.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void remote_poll(GM_ADDR heap, GM_ADDR out)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    __gm__ int32_t *bell = (__gm__ int32_t *)heap;
    if (aclshmem_my_pe() == 1) {
        bell[16] = 42;
        bell[0] = 1;
        dcci_cacheline((__gm__ uint8_t *)bell);
    } else {
        // race: *(__gm__ int32_t *)out = aclshmem_int32_g(bell + 16, 1);

        while (aclshmem_int32_g(bell, 1) != 1) {
        }
    }
}
