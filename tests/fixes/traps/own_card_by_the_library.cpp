// The library's put goes to the card's own rank, so the two sides are cores of one card.
// launch: own_card_by_the_library(gm(0), gm(1))
// cards: 2
// cores: 2
// kernel: aiv
#include "kernel_operator.h"
#include "shmem.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void own_card_by_the_library(GM_ADDR heap, GM_ADDR out)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    __gm__ int32_t *bell = (__gm__ int32_t *)heap;
    if (GetBlockIdx() == 0) {
        bell[16] = 42;
        aclshmem_int32_p(bell, 1, aclshmem_my_pe());
    } else {
        while (ReadGmByPassDCache(bell) != 1) {
        }
        *(__gm__ int32_t *)out = bell[16];
    }
}
