// The helper's parameter cuts the value that it is given.
// launch: narrow_parameter(gm(0), 3)
// cards: 2
// cores: 1
// kernel: aiv
#include "kernel_operator.h"
#include "shmem.h"
using namespace AscendC;

__aicore__ inline void Set(__gm__ int32_t *f, uint8_t v)
{
    aclshmem_int32_p(f, v, 1);
}

extern "C" __global__ __aicore__ void narrow_parameter(GM_ADDR work, int32_t n)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    int32_t me = aclshmem_my_pe();
    __gm__ int32_t *flag = (__gm__ int32_t *)work;
    if (me == 0) {
        Set(flag + 256, 9);
        Set(flag, n + 256);
    } else {
        while (ReadGmByPassDCache(flag) != n) {
        }
    }
}
