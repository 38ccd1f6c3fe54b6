// Every core adds to a counter and only core 0 waits, so this is no barrier.
// launch: core_counter_one_waiter(gm(0), gm(1))
// cards: 1
// cores: 4
// kernel: aiv
// safety: safe review
#include "kernel_operator.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void core_counter_one_waiter(GM_ADDR work, GM_ADDR out)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    __gm__ int32_t *finished = (__gm__ int32_t *)work;
    __gm__ int32_t *parts = (__gm__ int32_t *)out;
    const int32_t core = GetBlockIdx();
    parts[core * 16] = core;
    AtomicAdd(finished, 1);
    // race: if (core == 3) parts[core * 16] = 0;

    if (core == 0) {
        while (ReadGmByPassDCache(finished) != GetBlockNum()) {
        }
        for (int32_t c = 1; c < GetBlockNum(); ++c) {
            parts[0] += parts[c * 16];
        }
    }
}
