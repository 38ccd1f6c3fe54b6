// The wait is in the arm of a `?:` that is not taken.
// launch: wait_in_one_arm_of_a_choice(gm(0), 3)
// cards: 2
// cores: 1
// kernel: aiv
#include "kernel_operator.h"
#include "shmem.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void wait_in_one_arm_of_a_choice(GM_ADDR work, int32_t n)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    int32_t me = aclshmem_my_pe();
    __gm__ int32_t *flag = (__gm__ int32_t *)work;
    if (me == 0) {
        if (n > 5) aclshmem_int32_p(flag, 1, 1);
    } else {
        n > 5 ? aclshmem_int32_wait_until(flag, ACLSHMEM_CMP_EQ, 1) : (void)0;
    }
}
