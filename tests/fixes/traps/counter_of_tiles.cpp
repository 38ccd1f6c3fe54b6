// The counter counts tiles, and there are fewer tiles than cores.
// launch: counter_of_tiles(gm(0), 2)
// cards: 1
// cores: 3
// kernel: aiv
#include "kernel_operator.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void counter_of_tiles(GM_ADDR work, int32_t tiles)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    __gm__ int32_t *finished = (__gm__ int32_t *)work;
    for (int32_t tile = GetBlockIdx(); tile < tiles; tile += GetBlockNum()) {
        AtomicAdd(finished, 1);
    }
    while (ReadGmByPassDCache(finished) < tiles) {
    }
}
