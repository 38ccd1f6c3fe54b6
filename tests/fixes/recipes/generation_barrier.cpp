// A barrier that is passed once a step. Each core raises its own counter and scans all of them.
// launch: generation_barrier(gm(0), gm(1), 3)
// cards: 1
// cores: 3
// kernel: aiv
// safety: safe
#include "kernel_operator.h"
#include "pipes.h"
using namespace AscendC;

class Steps {
public:
    __aicore__ inline void Init(GM_ADDR work)
    {
        cores_ = GetBlockNum();
        all_.SetGlobalBuffer((__gm__ int32_t *)work);
        own_.SetGlobalBuffer((__gm__ int32_t *)work + GetBlockIdx() * 8);
        ticket_ = Scratch<int32_t>(pipe_, 8);
        table_ = Scratch<int32_t>(pipe_, 64);
    }
    __aicore__ inline void Meet()
    {
        PipeBarrier<PIPE_ALL>();
        DataCopy(ticket_, own_, 8);
        Settle<HardEvent::MTE2_S>();
        const int32_t lap = ticket_.GetValue(0) + 1;
        ticket_.SetValue(0, lap);
        Settle<HardEvent::S_MTE3>();
        DataCopy(own_, ticket_, 8);
        Settle<HardEvent::MTE3_MTE2>();
        while (true) {
            DataCopy(table_, all_, DataCopyParams{1, (uint16_t)cores_, 0, 0});
            Settle<HardEvent::MTE2_S>();
            bool arrived = true;
            for (int32_t core = 0; core < cores_; ++core) {
                const int32_t theirs = table_.GetValue(core * 8);
                if (theirs != lap && theirs != lap + 1) {
                    arrived = false;
                    break;
                }
            }
            if (arrived) {
                break;
            }
        }
    }

private:
    TPipe pipe_;
    int32_t cores_;
    GlobalTensor<int32_t> all_, own_;
    LocalTensor<int32_t> ticket_, table_;
};

extern "C" __global__ __aicore__ void generation_barrier(GM_ADDR work, GM_ADDR out, int32_t count)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    Steps steps;
    steps.Init(work);
    __gm__ int32_t *state = (__gm__ int32_t *)out;
    const int32_t core = GetBlockIdx();
    const int32_t next = (core + 1) % GetBlockNum();
    int32_t carry = 0;
    for (int32_t step = 0; step < count; ++step) {
        state[step * 64 + core * 16] = carry;
        // race: carry += state[step * 64 + next * 16];

        steps.Meet();
        carry += state[step * 64 + next * 16];
    }
}
