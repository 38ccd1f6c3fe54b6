// The scan's bound counts words, not cores.
// launch: scan_of_every_word(gm(0))
// cards: 1
// cores: 4
// kernel: aiv
#include "kernel_operator.h"
#include "../recipes/pipes.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void scan_of_every_word(GM_ADDR work)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    int32_t core = GetBlockIdx();
    __gm__ int32_t *flag = (__gm__ int32_t *)work;
    TPipe pipe;
    auto ub = Scratch<int32_t>(pipe, 64);
    GlobalTensor<int32_t> g;
    g.SetGlobalBuffer(flag);
    Duplicate(ub, 1, 8);
    PipeBarrier<PIPE_ALL>();
    DataCopy(g[core * 8], ub, 8);
    PipeBarrier<PIPE_ALL>();
    bool all = false;
    while (!all) {
        DataCopy(ub, g, 32);
        PipeBarrier<PIPE_ALL>();
        all = true;
        for (int32_t i = 0; i < 32; ++i) if (ub.GetValue(i) != 1) all = false;
    }
}
