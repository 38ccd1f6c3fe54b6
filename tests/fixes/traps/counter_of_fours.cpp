// Each core adds four, so the total is not the number of cores.
// launch: counter_of_fours(gm(0))
// cards: 1
// cores: 3
// kernel: aiv
#include "kernel_operator.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void counter_of_fours(GM_ADDR work)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    __gm__ int32_t *arrived = (__gm__ int32_t *)work;
    const int32_t total = GetBlockNum() * 4;
    AtomicAdd(arrived, 4);
    while (ReadGmByPassDCache(arrived) != total) {
    }
}
