// The consumer raises its target before it leaves the poll.
// launch: target_moves_before_break(gm(0), 3)
// cards: 2
// cores: 1
// kernel: aiv
#include "kernel_operator.h"
#include "shmem.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void target_moves_before_break(GM_ADDR heap, int32_t turns)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    __gm__ int32_t *bell = (__gm__ int32_t *)heap;
    int32_t wanted = 1;
    for (int32_t turn = 1; turn <= turns; ++turn) {
        if (aclshmem_my_pe() == 0) {
            aclshmem_int32_p(bell, turn, 1);
        } else {
            while (true) {
                if (ReadGmByPassDCache(bell) == wanted) {
                    ++wanted;
                    break;
                }
            }
        }
        aclshmem_barrier_all();
    }
}
