// The producer waits for the acknowledgement of the turn before, which for the first turn is the initial 0.
// launch: first_credit_is_free(gm(0), 3)
// cards: 2
// cores: 1
// kernel: aiv
#include "kernel_operator.h"
#include "shmem.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void first_credit_is_free(GM_ADDR heap, int32_t turns)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    __gm__ int32_t *full = (__gm__ int32_t *)heap;
    __gm__ int32_t *taken = full + 16;
    for (int32_t turn = 0; turn < turns; ++turn) {
        if (aclshmem_my_pe() == 0) {
            while (ReadGmByPassDCache(taken) < turn) {
            }
            aclshmem_int32_p(full, turn + 1, 1);
        } else {
            while (ReadGmByPassDCache(full) != turn + 1) {
            }
            aclshmem_int32_p(taken, turn + 1, 0);
        }
    }
}
