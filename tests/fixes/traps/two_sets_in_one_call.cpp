// One call sets two flags, and another call of the helper clears two.
// launch: two_sets_in_one_call(gm(0))
// cards: 2
// cores: 1
// kernel: aiv
#include "kernel_operator.h"
#include "shmem.h"
using namespace AscendC;

__aicore__ inline void Both(__gm__ int32_t *a, __gm__ int32_t *b, int32_t v)
{
    aclshmem_int32_p(a, v, 1);
    aclshmem_int32_p(b, v, 1);
}

extern "C" __global__ __aicore__ void two_sets_in_one_call(GM_ADDR work)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    int32_t me = aclshmem_my_pe();
    __gm__ int32_t *flag = (__gm__ int32_t *)work;
    if (me == 0) {
        Both(flag + 512, flag + 768, 0);
        Both(flag, flag + 256, 1);
    } else {
        while (ReadGmByPassDCache(flag) != 1) {
        }
        while (ReadGmByPassDCache(flag + 256) != 1) {
        }
    }
}
