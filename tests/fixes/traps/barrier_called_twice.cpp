// The second call waits for twice the number of cores.
// launch: barrier_called_twice(gm(0))
// cards: 1
// cores: 3
// kernel: aiv
#include "kernel_operator.h"
using namespace AscendC;

__aicore__ inline void Meet(__gm__ int32_t *arrived, int32_t total)
{
    AtomicAdd(arrived, 1);
    while (ReadGmByPassDCache(arrived) < total) {
    }
}

extern "C" __global__ __aicore__ void barrier_called_twice(GM_ADDR work)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    Meet((__gm__ int32_t *)work, GetBlockNum());
    Meet((__gm__ int32_t *)work, 2 * GetBlockNum());
}
