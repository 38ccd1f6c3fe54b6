// The counter is never cleared, so the total grows with each round.
// launch: counter_of_rounds(gm(0), gm(1), 3)
// cards: 1
// cores: 3
// kernel: aiv
#include "kernel_operator.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void counter_of_rounds(GM_ADDR work, GM_ADDR out, int32_t rounds)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    __gm__ int32_t *arrived = (__gm__ int32_t *)work;
    __gm__ int32_t *rows = (__gm__ int32_t *)out;
    int32_t total = 0;
    for (int32_t round = 0; round < rounds; ++round) {
        rows[round * 64 + GetBlockIdx() * 16] = round;
        // race: rows[1024 + GetBlockIdx() * 16] = rows[round * 64];

        total += GetBlockNum();
        AtomicAdd(arrived, 1);
        while (ReadGmByPassDCache(arrived) < total) {
        }
    }
}
