// The target is negative, so the wait ends with no set.
// launch: target_below_zero(gm(0), 3)
// cards: 1
// cores: 2
// kernel: aiv
#include "kernel_operator.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void target_below_zero(GM_ADDR work, int32_t n)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    int32_t core = GetBlockIdx();
    __gm__ int32_t *flag = (__gm__ int32_t *)work;
    if (core == 0) {
        if (n > 5) WriteGmByPassDCache(flag, -n);
    } else while (ReadGmByPassDCache(flag) < -n) {
    }
}
