// Each vector core waits for the one before it. In a MIX kernel the producer's number is not its index.
// launch: baton(gm(0), gm(1))
// cards: 1
// cores: 2
// kernel: mix
// safety: safe review
#include "kernel_operator.h"
#include "pipes.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void baton(GM_ADDR work, GM_ADDR out)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2);
    if ASCEND_IS_AIC {
        return;
    }
    TPipe pipe;
    LocalTensor<int32_t> word = Scratch<int32_t>(pipe, 8);
    LocalTensor<int32_t> row = Scratch<int32_t>(pipe, 16);
    GlobalTensor<int32_t> batons;
    batons.SetGlobalBuffer((__gm__ int32_t *)work);
    GlobalTensor<int32_t> sums;
    sums.SetGlobalBuffer((__gm__ int32_t *)out);
    const int32_t core = GetBlockIdx();
    if (core > 0) {
        // race: DataCopy(row, sums[(core - 1) * 16], 16);

        do {
            DataCopy(word, batons[(core - 1) * 8], 8);
            Settle<HardEvent::MTE2_S>();
        } while (word.GetValue(0) == 0);
        DataCopy(row, sums[(core - 1) * 16], 16);
        Settle<HardEvent::MTE2_MTE3>();
    }
    DataCopy(sums[core * 16], row, 16);
    Settle<HardEvent::MTE3_S>();
    word.SetValue(0, 1);
    Settle<HardEvent::S_MTE3>();
    DataCopy(batons[core * 8], word, 8);
}
