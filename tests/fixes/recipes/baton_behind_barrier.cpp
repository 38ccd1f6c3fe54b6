// A SyncAll already lies between the set and the wait.
// launch: baton_behind_barrier(gm(0), gm(1))
// cards: 1
// cores: 3
// kernel: aiv
// safety: safe review
#include "kernel_operator.h"
#include "pipes.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void baton_behind_barrier(GM_ADDR work, GM_ADDR out)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    TPipe pipe;
    LocalTensor<int32_t> word = Scratch<int32_t>(pipe, 8);
    LocalTensor<int32_t> seen = Scratch<int32_t>(pipe, 8);
    GlobalTensor<int32_t> batons;
    batons.SetGlobalBuffer((__gm__ int32_t *)work);
    __gm__ int32_t *sums = (__gm__ int32_t *)out;
    const int32_t core = GetBlockIdx();
    sums[core * 16] = core;
    word.SetValue(0, 1);
    Settle<HardEvent::S_MTE3>();
    DataCopy(batons[core * 8], word, 8);
    // race: sums[256 + core * 16] = sums[0];

    SyncAll<true>();
    if (core > 0) {
        do {
            DataCopy(seen, batons[(core - 1) * 8], 8);
            Settle<HardEvent::MTE2_S>();
        } while (seen.GetValue(0) == 0);
        sums[256 + core * 16] = sums[(core - 1) * 16];
    }
}
