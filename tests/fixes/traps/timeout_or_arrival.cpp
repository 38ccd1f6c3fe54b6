// The one way out does not say whether the flag came.
// launch: timeout_or_arrival(gm(0), 3)
// cards: 2
// cores: 1
// kernel: aiv
#include "kernel_operator.h"
#include "shmem.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void timeout_or_arrival(GM_ADDR work, int32_t n)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    int32_t me = aclshmem_my_pe();
    __gm__ int32_t *flag = (__gm__ int32_t *)work;
    if (me == 0) {
        aclshmem_int32_p(flag, 5, 1);
    } else {
        while (true) {
            int v = ld_dev(flag, 0);
            if (v != 5) {
                if (n) continue;
            }
            break;
        }
    }
}
