// The consumer steps to the next slot before it leaves the poll.
// launch: index_moves_before_break(gm(0), 3)
// cards: 2
// cores: 1
// kernel: aiv
#include "kernel_operator.h"
#include "shmem.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void index_moves_before_break(GM_ADDR heap, int32_t count)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    __gm__ int32_t *slots = (__gm__ int32_t *)heap;
    if (aclshmem_my_pe() == 0) {
        for (int32_t index = 0; index < count; ++index) {
            aclshmem_int32_p(slots + index * 16, 1, 1);
        }
        return;
    }
    int32_t next = 0;
    for (int32_t left = count; left > 0; --left) {
        while (true) {
            if (ReadGmByPassDCache(slots + next * 16) == 1) {
                ++next;
                break;
            }
        }
    }
}
