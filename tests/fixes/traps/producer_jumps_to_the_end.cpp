// The producer leaves early with a value that passes every later round.
// launch: producer_jumps_to_the_end(gm(0), 3)
// cards: 2
// cores: 1
// kernel: aiv
#include "kernel_operator.h"
#include "shmem.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void producer_jumps_to_the_end(GM_ADDR work, int32_t n)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    int32_t me = aclshmem_my_pe();
    __gm__ int32_t *flag = (__gm__ int32_t *)work;
    for (int32_t t = 1; t < 4; ++t) {
        if (me == 0) {
            if (n > 2) {
                aclshmem_int32_p(flag, 9, 1);
                break;
            }
            aclshmem_int32_p(flag, t, 1);
        } else {
            while (ReadGmByPassDCache(flag) < t) {
            }
        }
    }
}
