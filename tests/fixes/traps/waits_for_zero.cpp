// The producer waits for an empty box. In the first turn nobody has written that zero.
// launch: waits_for_zero(gm(0), 3)
// cards: 2
// cores: 1
// kernel: aiv
#include "kernel_operator.h"
#include "shmem.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void waits_for_zero(GM_ADDR heap, int32_t turns)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    __gm__ int32_t *box = (__gm__ int32_t *)heap;
    for (int32_t turn = 1; turn <= turns; ++turn) {
        if (aclshmem_my_pe() == 0) {
            while (aclshmem_int32_g(box, 1) != 0) {
            }
            aclshmem_int32_p(box, turn, 1);
        } else {
            while (ReadGmByPassDCache(box) != turn) {
            }
            WriteGmByPassDCache(box, 0);
        }
    }
}
