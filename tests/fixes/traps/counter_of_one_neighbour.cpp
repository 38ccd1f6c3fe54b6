// The total equals the number of cards, but comes from one card's cores.
// launch: counter_of_one_neighbour(gm(0))
// cards: 2
// cores: 2
// kernel: aiv
#include "kernel_operator.h"
#include "shmem.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void counter_of_one_neighbour(GM_ADDR work)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    int32_t me = aclshmem_my_pe();
    __gm__ int32_t *flag = (__gm__ int32_t *)work;
    aclshmem_int32_atomic_add(flag, 1, 1 - me);
    flag[64 + GetBlockIdx() * 16] = 1;
    while (ReadGmByPassDCache(flag) < aclshmem_n_pes()) {
    }
}
