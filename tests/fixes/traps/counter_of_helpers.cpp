// Core 0 waits for the others and adds nothing itself.
// launch: counter_of_helpers(gm(0), gm(1))
// cards: 1
// cores: 4
// kernel: aiv
#include "kernel_operator.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void counter_of_helpers(GM_ADDR work, GM_ADDR out)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    __gm__ int32_t *finished = (__gm__ int32_t *)work;
    __gm__ int32_t *rows = (__gm__ int32_t *)out;
    if (GetBlockIdx() != 0) {
        rows[GetBlockIdx() * 16] = 1;
        AtomicAdd(finished, 1);
        return;
    }
    // race: rows[0] = rows[16];

    while (ReadGmByPassDCache(finished) < GetBlockNum() - 1) {
    }
    rows[0] = rows[16];
}
