// The poll accepts two values of one flag, and the second one comes.
// launch: either_value(gm(0), 1)
// cards: 2
// cores: 1
// kernel: aiv
#include "kernel_operator.h"
#include "shmem.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void either_value(GM_ADDR heap, int32_t failed)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    __gm__ int32_t *state = (__gm__ int32_t *)heap;
    if (aclshmem_my_pe() == 0) {
        aclshmem_int32_p(state, failed ? 2 : 1, 1);
    } else {
        while (true) {
            const int32_t seen = ReadGmByPassDCache(state);
            if (seen == 1 || seen == 2) {
                break;
            }
        }
    }
}
