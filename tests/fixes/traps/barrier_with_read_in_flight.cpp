// A read is still in flight at a scalar barrier, so overwriting its source afterwards is a real race.
// launch: barrier_with_read_in_flight(gm(0), gm(1))
// cards: 1
// cores: 3
// kernel: aiv
#include "kernel_operator.h"
#include "../recipes/pipes.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void barrier_with_read_in_flight(GM_ADDR work, GM_ADDR out)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    TPipe pipe;
    LocalTensor<int32_t> row = Scratch<int32_t>(pipe, 32);
    GlobalTensor<int32_t> rows;
    rows.SetGlobalBuffer((__gm__ int32_t *)out);
    __gm__ int32_t *arrived = (__gm__ int32_t *)work;
    DataCopy(row, rows[(GetBlockIdx() + 1) % GetBlockNum() * 16], 16);
    AtomicAdd(arrived, 1);
    while (ReadGmByPassDCache(arrived) < GetBlockNum()) {
    }
    // race: DataCopy(rows[GetBlockIdx() * 16], row[16], 16);

}
