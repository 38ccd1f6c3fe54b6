// The target is a local of the loop, which has cut a float.
// launch: target_cut_to_an_integer(gm(0), 3)
// cards: 2
// cores: 1
// kernel: aiv
#include "kernel_operator.h"
#include "shmem.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void target_cut_to_an_integer(GM_ADDR work, int32_t n)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    int32_t me = aclshmem_my_pe();
    __gm__ int32_t *flag = (__gm__ int32_t *)work;
    if (me == 0) {
        aclshmem_int32_p(flag, n - 1, 1);
    } else {
        bool ok = false;
        while (!ok) {
            int32_t w = n * 0.5f;
            int32_t x = w * 2;
            ok = ReadGmByPassDCache(flag) == x;
        }
    }
}
