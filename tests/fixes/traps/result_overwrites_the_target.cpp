// The wait's result is assigned to the variable that held its target.
// launch: result_overwrites_the_target(gm(0), 3)
// cards: 2
// cores: 1
// kernel: aiv
#include "kernel_operator.h"
#include "shmem.h"
using namespace AscendC;

__aicore__ inline int32_t Get(__gm__ int32_t *f, int32_t v)
{
    while (true) {
        if (ReadGmByPassDCache(f) == v) return ReadGmByPassDCache(f) + 1;
    }
}

extern "C" __global__ __aicore__ void result_overwrites_the_target(GM_ADDR work, int32_t n)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    int32_t me = aclshmem_my_pe();
    __gm__ int32_t *flag = (__gm__ int32_t *)work;
    if (me == 0) {
        aclshmem_int32_p(flag, n, 1);
    } else {
        int32_t v = n;
        v = Get(flag, v);
    }
}
