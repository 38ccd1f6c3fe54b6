// A timeout ends the loop by storing the awaited value in its variable.
// launch: timeout_stores_the_value(gm(0), 3)
// cards: 1
// cores: 2
// kernel: aiv
#include "kernel_operator.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void timeout_stores_the_value(GM_ADDR work, int32_t n)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    int32_t core = GetBlockIdx();
    __gm__ int32_t *flag = (__gm__ int32_t *)work;
    if (core == 0) {
        if (n > 5) WriteGmByPassDCache(flag, 1);
    } else {
        int32_t v = 0, i = 0;
        while (v != 1) {
            v = ReadGmByPassDCache(flag);
            if (++i > 4) v = 1;
        }
    }
}
