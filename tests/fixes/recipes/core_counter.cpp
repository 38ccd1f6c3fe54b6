// Every core adds to a counter and waits for the total: a barrier on one card.
// launch: core_counter(gm(0), gm(1))
// cards: 1
// cores: 4
// kernel: aiv
// safety: safe review
#include "kernel_operator.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void core_counter(GM_ADDR work, GM_ADDR out)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    __gm__ int32_t *arrived = (__gm__ int32_t *)work;
    __gm__ int32_t *parts = (__gm__ int32_t *)out;
    const int32_t core = GetBlockIdx();
    const int32_t cores = GetBlockNum();
    parts[core * 16] = core;
    // race: parts[256 + core * 16] = parts[(core + 1) % cores * 16];

    AtomicAdd(arrived, 1);
    while (ReadGmByPassDCache(arrived) < cores) {
    }
    parts[256 + core * 16] = parts[(core + 1) % cores * 16];
}
