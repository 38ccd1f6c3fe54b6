// Each block of payload ends with its own flag, and blocks are taken as they arrive.
// launch: flag_in_block(windows(), card, 3)
// cards: 2
// cores: 1
// kernel: aiv
// safety: template
#include "kernel_operator.h"
#include "pipes.h"
using namespace AscendC;

constexpr uint32_t BLOCK = 16;
constexpr uint32_t FLAG_AT = 8;

extern "C" __global__ __aicore__ void flag_in_block(GM_ADDR table, uint32_t rank, uint32_t blocks)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    TPipe pipe;
    LocalTensor<float> packet = Scratch<float>(pipe, 128);
    LocalTensor<float> flag = Scratch<float>(pipe, 8);
    LocalTensor<float> row = Scratch<float>(pipe, BLOCK);
    __gm__ uint64_t *windows = (__gm__ uint64_t *)table;
    GlobalTensor<float> theirs;
    theirs.SetGlobalBuffer((__gm__ float *)windows[1 - rank]);
    GlobalTensor<float> mine;
    mine.SetGlobalBuffer((__gm__ float *)windows[rank]);
    Duplicate(packet, 1.0f, blocks * BLOCK);
    Settle<HardEvent::V_MTE3>();
    DataCopy(theirs, packet, blocks * BLOCK);
    // race: DataCopy(row, mine, BLOCK);

    uint32_t taken = 0;
    while (taken < blocks) {
        DataCopy(flag, mine[taken * BLOCK + FLAG_AT], 8);
        Settle<HardEvent::MTE2_S>();
        if (flag.GetValue(0) == 1.0f) {
            DataCopy(row, mine[taken * BLOCK], BLOCK);
            ++taken;
        }
    }
}
