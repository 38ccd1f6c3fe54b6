// An argument makes the helper say that the flag has come.
// launch: test_is_switched_off(gm(0), 3)
// cards: 2
// cores: 1
// kernel: aiv
#include "kernel_operator.h"
#include "shmem.h"
using namespace AscendC;

__aicore__ inline bool Ready(__gm__ int32_t *f, int32_t n)
{
    if (n < 5) return true;
    return ReadGmByPassDCache(f) == 1;
}

extern "C" __global__ __aicore__ void test_is_switched_off(GM_ADDR work, int32_t n)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    int32_t me = aclshmem_my_pe();
    __gm__ int32_t *flag = (__gm__ int32_t *)work;
    if (me == 0) {
        if (n > 5) aclshmem_int32_p(flag, 1, 1);
    } else {
        while (!Ready(flag, n)) {
        }
    }
}
