// The last core publishes a table, with the flag behind it on MTE3. Every core waits, itself included.
// launch: broadcast(gm(0), gm(1))
// cards: 1
// cores: 4
// kernel: aiv
// safety: safe review
#include "kernel_operator.h"
#include "pipes.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void broadcast(GM_ADDR work, GM_ADDR out)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    TPipe pipe;
    LocalTensor<int32_t> word = Scratch<int32_t>(pipe, 8);
    LocalTensor<int32_t> seen = Scratch<int32_t>(pipe, 8);
    LocalTensor<int32_t> rows = Scratch<int32_t>(pipe, 64);
    GlobalTensor<int32_t> ready;
    ready.SetGlobalBuffer((__gm__ int32_t *)work);
    GlobalTensor<int32_t> table;
    table.SetGlobalBuffer((__gm__ int32_t *)out);
    if (GetBlockIdx() == GetBlockNum() - 1) {
        DataCopy(table, rows, 32);
        word.SetValue(0, 1);
        Settle<HardEvent::S_MTE3>();
        PipeBarrier<PIPE_MTE3>();
        DataCopy(ready, word, 8);
        Settle<HardEvent::MTE3_MTE2>();
    }
    // race: DataCopy(rows[32], table, 32);

    while (true) {
        DataCopy(seen, ready, 8);
        Settle<HardEvent::MTE2_S>();
        if (seen.GetValue(0) == 1) break;
    }
    DataCopy(rows[32], table, 32);
}
