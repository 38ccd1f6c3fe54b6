// The poll reads every rank's slot, but a rank does not write its own.
// launch: own_slot_unwritten(windows(), card, cards)
// cards: 3
// cores: 1
// kernel: aiv
#include "kernel_operator.h"
#include "../recipes/pipes.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void own_slot_unwritten(GM_ADDR table, uint32_t rank, uint32_t ranks)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    TPipe pipe;
    LocalTensor<float> one = Scratch<float>(pipe, 8);
    LocalTensor<float> seen = Scratch<float>(pipe, 64);
    __gm__ uint64_t *windows = (__gm__ uint64_t *)table;
    Duplicate(one, 1.0f, 8);
    PipeBarrier<PIPE_ALL>();
    for (uint32_t peer = 0; peer < ranks; ++peer) {
        if (peer == rank) continue;
        GlobalTensor<float> slot;
        slot.SetGlobalBuffer((__gm__ float *)windows[peer] + rank * 8);
        DataCopy(slot, one, 8);
    }
    GlobalTensor<float> slots;
    slots.SetGlobalBuffer((__gm__ float *)windows[rank]);
    float total = 0.0f;
    while (total < 8.0f * (ranks - 1) - 0.5f) {
        DataCopy(seen, slots, ranks * 8);
        PipeBarrier<PIPE_ALL>();
        Sum(seen, seen, SumParams{1, ranks * 8, ranks * 8});
        PipeBarrier<PIPE_ALL>();
        total = seen(0);
    }
}
