// Cores 0 and 2 meet, and so do 1 and 3. The sanitizer cannot tell two barriers of one size apart.
// launch: barrier_in_pairs(gm(0), gm(1))
// cards: 1
// cores: 4
// kernel: aiv
#include "kernel_operator.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void barrier_in_pairs(GM_ADDR work, GM_ADDR out)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    const int32_t core = GetBlockIdx();
    __gm__ int32_t *arrived = (__gm__ int32_t *)work + core % 2 * 16;
    __gm__ int32_t *rows = (__gm__ int32_t *)out;
    rows[core * 16] = core;
    AtomicAdd(arrived, 1);
    while (ReadGmByPassDCache(arrived) < 2) {
    }
    // race: rows[256 + core * 16] = rows[(core ^ 1) * 16];

}
