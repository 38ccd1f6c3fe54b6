// The poll is written twice, for two kinds of chip, and one version is a lambda.
// launch: polls_in_two_arms(gm(0))
// cards: 2
// cores: 1
// kernel: aiv
#include "kernel_operator.h"
#include "shmem.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void polls_in_two_arms(GM_ADDR heap)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    __gm__ int32_t *bell = (__gm__ int32_t *)heap;
    aclshmem_int32_p(bell, 1, 1 - aclshmem_my_pe());
#ifdef OTHER_CHIP
    while (ld_dev(bell, 0) != 1) {
    }
#else
    auto await = [bell](int32_t wanted) { while (ReadGmByPassDCache(bell) != wanted) {} };
    await(1);
#endif
}
