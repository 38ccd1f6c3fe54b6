// The counter runs down to zero, which is also what it holds before the launch.
// launch: countdown(gm(0))
// cards: 1
// cores: 3
// kernel: aiv
#include "kernel_operator.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void countdown(GM_ADDR work)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    __gm__ int32_t *left = (__gm__ int32_t *)work;
    if (GetBlockIdx() == 0) {
        WriteGmByPassDCache(left, (int32_t)GetBlockNum());
    }
    SyncAll<true>();
    AtomicAdd(left, -1);
    while (ReadGmByPassDCache(left) != 0) {
    }
}
