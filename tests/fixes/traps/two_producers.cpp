// Either of two cores sets the flag, as an argument decides.
// launch: two_producers(gm(0), 1)
// cards: 1
// cores: 3
// kernel: aiv
#include "kernel_operator.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void two_producers(GM_ADDR work, int32_t mode)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    __gm__ int32_t *ready = (__gm__ int32_t *)work;
    if (GetBlockIdx() == 0) {
        if (mode == 0) WriteGmByPassDCache(ready, 1);
    } else if (GetBlockIdx() == 1) {
        if (mode == 1) WriteGmByPassDCache(ready, 1);
    } else {
        while (ReadGmByPassDCache(ready) != 1);
    }
}
