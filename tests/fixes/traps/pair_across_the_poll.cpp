// The poll takes a pipe flag that was set before it, and sets one that is taken after it.
// launch: pair_across_the_poll(gm(0), gm(1))
// cards: 1
// cores: 2
// kernel: aiv
#include "kernel_operator.h"
#include "../recipes/pipes.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void pair_across_the_poll(GM_ADDR work, GM_ADDR out)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    TPipe pipe;
    LocalTensor<int32_t> word = Scratch<int32_t>(pipe, 8);
    GlobalTensor<int32_t> ready;
    ready.SetGlobalBuffer((__gm__ int32_t *)work);
    if (GetBlockIdx() == 0) {
        word.SetValue(0, 1);
        Settle<HardEvent::S_MTE3>();
        DataCopy(ready, word, 8);
        return;
    }
    SetFlag<HardEvent::S_MTE2>(EVENT_ID1);
    int32_t seen = 0;
    while (seen != 1) {
        WaitFlag<HardEvent::S_MTE2>(EVENT_ID1);
        DataCopy(word, ready, 8);
        Settle<HardEvent::MTE2_S>();
        seen = word.GetValue(0);
        SetFlag<HardEvent::S_MTE2>(EVENT_ID1);
    }
    WaitFlag<HardEvent::S_MTE2>(EVENT_ID1);
}
