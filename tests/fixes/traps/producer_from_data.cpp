// Whichever core draws the last ticket publishes, so the source does not name the producer.
// launch: producer_from_data(gm(0), gm(1))
// cards: 1
// cores: 3
// kernel: aiv
#include "kernel_operator.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void producer_from_data(GM_ADDR work, GM_ADDR out)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    __gm__ int32_t *tickets = (__gm__ int32_t *)work;
    __gm__ int32_t *ready = (__gm__ int32_t *)out;
    if (AtomicAdd(tickets, 1) == GetBlockNum() - 1) {
        WriteGmByPassDCache(ready, 1);
    }
    while (ReadGmByPassDCache(ready) != 1) {
    }
}
