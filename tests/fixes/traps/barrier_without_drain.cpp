// The caller's copy is still in flight at a scalar barrier. That race is real, and `pipe_all` would hide it.
// launch: barrier_without_drain(gm(0), gm(1))
// cards: 1
// cores: 3
// kernel: aiv
// reveals: missing-drain
#include "kernel_operator.h"
#include "../recipes/pipes.h"
using namespace AscendC;

__aicore__ inline void Meet(__gm__ int32_t *arrived)
{
    AtomicAdd(arrived, 1);
    while (ReadGmByPassDCache(arrived) < GetBlockNum()) {
    }
}

extern "C" __global__ __aicore__ void barrier_without_drain(GM_ADDR work, GM_ADDR out)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    TPipe pipe;
    LocalTensor<int32_t> row = Scratch<int32_t>(pipe, 32);
    GlobalTensor<int32_t> rows;
    rows.SetGlobalBuffer((__gm__ int32_t *)out);
    DataCopy(rows[GetBlockIdx() * 16], row, 16);
    Meet((__gm__ int32_t *)work);
    // race: DataCopy(row[16], rows[(GetBlockIdx() + 1) % GetBlockNum() * 16], 16);

}
