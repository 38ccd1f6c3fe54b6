// Each core sets the next one's slot, and core 0 sets its own to begin.
// launch: baton_with_own_start(gm(0))
// cards: 1
// cores: 3
// kernel: aiv
#include "kernel_operator.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void baton_with_own_start(GM_ADDR work)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    __gm__ int32_t *slots = (__gm__ int32_t *)work;
    const int32_t core = GetBlockIdx();
    if (core == 0) {
        WriteGmByPassDCache(slots, 1);
    }
    while (ReadGmByPassDCache(slots + core * 16) != 1) {
    }
    WriteGmByPassDCache(slots + (core + 1) * 16, 1);
}
