// The wait is the right operand of `&&`, and does not run.
// launch: wait_behind_and(gm(0), 3)
// cards: 2
// cores: 1
// kernel: aiv
#include "kernel_operator.h"
#include "shmem.h"
using namespace AscendC;

__aicore__ inline bool Wait(__gm__ int32_t *f)
{
    while (true) {
        if (ReadGmByPassDCache(f) == 1) return ReadGmByPassDCache(f);
    }
}

extern "C" __global__ __aicore__ void wait_behind_and(GM_ADDR work, int32_t n)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    int32_t me = aclshmem_my_pe();
    __gm__ int32_t *flag = (__gm__ int32_t *)work;
    if (me == 0) {
        if (n > 5) aclshmem_int32_p(flag, 1, 1);
    } else {
        bool ok = n > 5 && Wait(flag);
    }
}
