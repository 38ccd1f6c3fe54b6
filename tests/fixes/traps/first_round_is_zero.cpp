// Round 0 is never written: the flag starts with it.
// launch: first_round_is_zero(gm(0), 3)
// cards: 2
// cores: 1
// kernel: aiv
#include "kernel_operator.h"
#include "shmem.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void first_round_is_zero(GM_ADDR work, int32_t n)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    int32_t me = aclshmem_my_pe();
    __gm__ int32_t *flag = (__gm__ int32_t *)work;
    for (int32_t t = 0; t < n; ++t) {
        if (me == 0) {
            if (t > 0) aclshmem_int32_p(flag, t, 1);
            while (ReadGmByPassDCache(flag + 16) != t + 1) {
            }
        } else {
            while (ReadGmByPassDCache(flag) != t) {
            }
            aclshmem_int32_p(flag + 16, t + 1, 0);
        }
    }
}
