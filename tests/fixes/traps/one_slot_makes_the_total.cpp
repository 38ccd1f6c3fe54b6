// One slot holds enough to reach the total.
// launch: one_slot_makes_the_total(gm(0), 3)
// cards: 1
// cores: 3
// kernel: aiv
// unless: every polled slot is written
#include "kernel_operator.h"
#include "../recipes/pipes.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void one_slot_makes_the_total(GM_ADDR work, int32_t n)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    int32_t core = GetBlockIdx();
    __gm__ int32_t *flag = (__gm__ int32_t *)work;
    TPipe pipe;
    auto ub = Scratch<int32_t>(pipe, 64);
    GlobalTensor<int32_t> g;
    g.SetGlobalBuffer(flag);
    if (core == 2) return;
    if (core > 0) {
        Duplicate(ub, 2, 8);
        PipeBarrier<PIPE_ALL>();
        DataCopy(g[(core - 1) * 8], ub, 8);
    } else {
        int32_t k = n - 1;
        while (true) {
            DataCopy(ub, g, k * 8);
            PipeBarrier<PIPE_ALL>();
            int32_t s = 0;
            for (int32_t i = 0; i < k; ++i) s += ub.GetValue(i * 8);
            if (s >= k) break;
        }
    }
}
