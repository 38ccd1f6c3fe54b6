// The counter is raised by a copy in atomic mode. A scope must not split the mode's on and off.
// launch: counter_by_dma(gm(0), gm(1))
// cards: 1
// cores: 3
// kernel: aiv
#include "kernel_operator.h"
#include "../recipes/pipes.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void counter_by_dma(GM_ADDR work, GM_ADDR out)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    TPipe pipe;
    LocalTensor<int32_t> one = Scratch<int32_t>(pipe, 8);
    LocalTensor<int32_t> seen = Scratch<int32_t>(pipe, 8);
    LocalTensor<int32_t> row = Scratch<int32_t>(pipe, 16);
    GlobalTensor<int32_t> arrived;
    arrived.SetGlobalBuffer((__gm__ int32_t *)work);
    GlobalTensor<int32_t> rows;
    rows.SetGlobalBuffer((__gm__ int32_t *)out);
    Duplicate(one, 1, 8);
    DataCopy(rows[GetBlockIdx() * 16], row, 16);
    PipeBarrier<PIPE_ALL>();
    SetAtomicAdd<int32_t>();
    DataCopy(arrived, one, 8);
    SetAtomicNone();
    Settle<HardEvent::MTE3_MTE2>();
    do {
        DataCopy(seen, arrived, 8);
        Settle<HardEvent::MTE2_S>();
    } while (seen.GetValue(0) < GetBlockNum());
    DataCopy(row, rows[(GetBlockIdx() + 1) % GetBlockNum() * 16], 16);
    // race: DataCopy(rows[256], one, 8);
}
