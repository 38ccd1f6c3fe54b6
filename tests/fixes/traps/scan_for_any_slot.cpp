// One filled slot ends the scan.
// launch: scan_for_any_slot(gm(0), 3)
// cards: 1
// cores: 3
// kernel: aiv
// unless: cores take part
#include "kernel_operator.h"
#include "../recipes/pipes.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void scan_for_any_slot(GM_ADDR work, int32_t n)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    int32_t core = GetBlockIdx();
    __gm__ int32_t *flag = (__gm__ int32_t *)work;
    TPipe pipe;
    auto ub = Scratch<int32_t>(pipe, 64);
    GlobalTensor<int32_t> g;
    g.SetGlobalBuffer(flag);
    if (core == 2) return;
    Duplicate(ub, 1, 8);
    PipeBarrier<PIPE_ALL>();
    DataCopy(g[core * 8], ub, 8);
    PipeBarrier<PIPE_ALL>();
    bool any = false;
    while (!any) {
        DataCopy(ub, g, n * 8);
        PipeBarrier<PIPE_ALL>();
        for (int32_t i = 0; i < n; ++i) if (ub.GetValue(i * 8) == 1) any = true;
    }
}
