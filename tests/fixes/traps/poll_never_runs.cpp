// The loop's variable starts with the awaited value.
// launch: poll_never_runs(gm(0), 3)
// cards: 2
// cores: 1
// kernel: aiv
#include "kernel_operator.h"
#include "shmem.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void poll_never_runs(GM_ADDR work, int32_t n)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    int32_t me = aclshmem_my_pe();
    __gm__ int32_t *flag = (__gm__ int32_t *)work;
    if (me == 0) {
        if (n > 5) aclshmem_int32_p(flag, 1, 1);
    } else {
        int32_t v = 1;
        while (v != 1) {
            v = ReadGmByPassDCache(flag);
        }
    }
}
