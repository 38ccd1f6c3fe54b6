// On one path the flag arrives as the head of a larger put.
// unless: is among the sets shown
// launch: bulk_write_sets_too(gm(0), gm(1), 1)
// cards: 2
// cores: 1
// kernel: aiv
#include "kernel_operator.h"
#include "shmem.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void bulk_write_sets_too(GM_ADDR heap, GM_ADDR out, int32_t large)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    __gm__ int32_t *bell = (__gm__ int32_t *)heap;
    __gm__ int32_t *draft = (__gm__ int32_t *)out;
    if (aclshmem_my_pe() == 1) {
        while (ReadGmByPassDCache(bell) != 1) {
        }
    } else if (large) {
        draft[0] = 1;
        PipeBarrier<PIPE_ALL>();
        aclshmem_int32_put(bell, draft, 256, 1);
    } else {
        aclshmem_int32_p(bell, 1, 1);
    }
}
