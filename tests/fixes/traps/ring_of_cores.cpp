// Each core sets its right neighbour's slot, so core 0's producer is the last core.
// launch: ring_of_cores(gm(0), gm(1))
// cards: 1
// cores: 3
// kernel: aiv
#include "kernel_operator.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void ring_of_cores(GM_ADDR work, GM_ADDR out)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    __gm__ int32_t *slots = (__gm__ int32_t *)work;
    const int32_t core = GetBlockIdx();
    const int32_t right = core + 1 == GetBlockNum() ? 0 : core + 1;
    WriteGmByPassDCache(slots + right * 16, 1);
    while (ReadGmByPassDCache(slots + core * 16) != 1) {
    }
}
