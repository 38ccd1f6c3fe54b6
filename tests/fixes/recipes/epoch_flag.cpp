// A rising epoch in a table of windows that `Init` fills. The poll accepts any later epoch too.
// launch: epoch_flag(2)
// cards: 2
// cores: 1
// kernel: aiv
// safety: review
#include "kernel_operator.h"
#include "pipes.h"
using namespace AscendC;

constexpr uint32_t FLAGS = 4096;

class Layer {
public:
    __aicore__ inline void Init()
    {
        __gm__ HcclCombineOpParam *context = (__gm__ HcclCombineOpParam *)GetHcclContext<HCCL_GROUP_ID_0>();
        rank_ = context->rankId;
        for (uint32_t rank = 0; rank < context->rankNum; ++rank) {
            shared_[rank] = (GM_ADDR)context->windowsIn[rank];
        }
        out_ = Scratch<uint64_t>(pipe_, 4);
        in_ = Scratch<uint64_t>(pipe_, 4);
        row_ = Scratch<uint64_t>(pipe_, 8);
    }
    __aicore__ inline void Round()
    {
        ++epoch_;
        GlobalTensor<uint64_t> theirs;
        theirs.SetGlobalBuffer((__gm__ uint64_t *)shared_[1 - rank_]);
        GlobalTensor<uint64_t> mine;
        mine.SetGlobalBuffer((__gm__ uint64_t *)shared_[rank_]);
        DataCopy(theirs[epoch_ * 4], row_, 4);
        PipeBarrier<PIPE_ALL>();
        Announce(1 - rank_);
        // race: DataCopy(row_[4], mine[epoch_ * 4], 4);

        Await(1 - rank_);
        DataCopy(row_[4], mine[epoch_ * 4], 4);
    }

private:
    __aicore__ inline void Announce(uint32_t peer)
    {
        GlobalTensor<uint64_t> flag;
        flag.SetGlobalBuffer((__gm__ uint64_t *)(shared_[peer] + FLAGS) + rank_ * 4);
        out_.SetValue(0, epoch_);
        Settle<HardEvent::S_MTE3>();
        DataCopy(flag, out_, 4);
        PipeBarrier<PIPE_ALL>();
    }
    __aicore__ inline void Await(uint32_t peer)
    {
        GlobalTensor<uint64_t> flag;
        flag.SetGlobalBuffer((__gm__ uint64_t *)(shared_[rank_] + FLAGS) + peer * 4);
        do {
            DataCopy(in_, flag, 4);
            Settle<HardEvent::MTE2_S>();
            uint64_t seen = in_.GetValue(0);
            if (seen >= epoch_) {
                break;
            }
        } while (true);
    }

    TPipe pipe_;
    GM_ADDR shared_[8];
    uint32_t rank_;
    uint64_t epoch_ = 0;
    LocalTensor<uint64_t> out_, in_, row_;
};

extern "C" __global__ __aicore__ void epoch_flag(uint32_t rounds)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    Layer layer;
    layer.Init();
    for (uint32_t round = 0; round < rounds; ++round) {
        layer.Round();
    }
}
