// Each rank marks a slot in every window. The cores share out the slots, sum theirs as floats, and
// meet at a SyncAll, which the pass between cards forgets unless it is echoed.
// launch: float_sum_window(gm(0))
// cards: 4
// cores: 2
// kernel: aiv
// safety: review
#include "kernel_operator.h"
#include "pipes.h"
using namespace AscendC;

constexpr uint32_t STATE = 4096;
constexpr uint32_t PITCH = 64;

class Exchange {
public:
    __aicore__ inline void Init(GM_ADDR out)
    {
        context_ = (__gm__ HcclCombineOpParam *)GetHcclContext<HCCL_GROUP_ID_0>();
        rank_ = context_->rankId;
        ranks_ = context_->rankNum;
        share_ = ranks_ / GetBlockNum();
        first_ = GetBlockIdx() * share_;
        marks_.SetGlobalBuffer((__gm__ float *)(Window(rank_) + STATE));
        rows_.SetGlobalBuffer((__gm__ float *)Window(rank_));
        one_ = Scratch<float>(pipe_, 8);
        seen_ = Scratch<float>(pipe_, 64);
        sum_ = Scratch<float>(pipe_, 64);
        row_ = Scratch<float>(pipe_, 64);
    }
    __aicore__ inline void Process()
    {
        Duplicate(one_, 1.0f, 8);
        Settle<HardEvent::V_MTE3>();
        Send();
        SyncAll<true>();
        Mark();
        Await();
        // race: DataCopy(row_, rows_, ranks_ * 8);

        SyncAll<true>();
        DataCopy(row_, rows_, ranks_ * 8);
    }

private:
    __aicore__ inline GM_ADDR Window(uint32_t rank) { return (GM_ADDR)context_->windowsIn[rank]; }
    __aicore__ inline void Send()
    {
        GlobalTensor<float> row;
        for (uint32_t peer = GetBlockIdx(); peer < ranks_; peer += GetBlockNum()) {
            row.SetGlobalBuffer((__gm__ float *)(Window(peer) + rank_ * 32));
            DataCopy(row, one_, 8);
        }
    }
    __aicore__ inline void Mark()
    {
        GlobalTensor<float> slot;
        for (uint32_t peer = first_; peer < first_ + share_; ++peer) {
            slot.SetGlobalBuffer((__gm__ float *)(Window(peer) + STATE + rank_ * PITCH));
            DataCopy(slot, one_, 8);
        }
        Settle<HardEvent::MTE3_MTE2>();
    }
    __aicore__ inline void Await()
    {
        const float target = 8.0f * share_;
        float total = -1.0f;
        DataCopyParams shape{static_cast<uint16_t>(share_), 1, 1, 0};
        while (total < target - 0.5f || total > target + 0.5f) {
            DataCopy(seen_, marks_[first_ * PITCH / sizeof(float)], shape);
            Settle<HardEvent::MTE2_V>();
            Sum(sum_, seen_, SumParams{1, share_ * 8, share_ * 8});
            Settle<HardEvent::V_S>();
            total = sum_.GetValue(0);
        }
    }

    TPipe pipe_;
    __gm__ HcclCombineOpParam *context_;
    uint32_t rank_, ranks_, first_, share_;
    GlobalTensor<float> marks_, rows_;
    LocalTensor<float> one_, seen_, sum_, row_;
};

extern "C" __global__ __aicore__ void float_sum_window(GM_ADDR out)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    Exchange exchange;
    exchange.Init(out);
    exchange.Process();
}
