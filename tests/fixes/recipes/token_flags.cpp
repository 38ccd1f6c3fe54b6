// Each token has a flag per lane, which follows its data on MTE3. One lane is masked out, so the
// poll covers a slot that nobody writes. The waiter clears the flags.
// launch: token_flags(2, 2)
// cards: 3
// cores: 1
// kernel: aiv
// safety: review
#include "kernel_operator.h"
#include "pipes.h"
using namespace AscendC;

constexpr uint32_t STATE = 8192;
constexpr uint32_t SLOT = 32;
constexpr uint32_t LANES = 3;

class Combine {
public:
    __aicore__ inline void Init(uint32_t tokens, uint32_t senders)
    {
        context_ = (__gm__ HcclCombineOpParam *)GetHcclContext<HCCL_GROUP_ID_0>();
        rank_ = context_->rankId;
        tokens_ = tokens;
        senders_ = senders;
        one_ = Scratch<float>(pipe_, 8);
        zeros_ = Scratch<float>(pipe_, LANES * 8);
        seen_ = Scratch<float>(pipe_, LANES * 8);
        row_ = Scratch<float>(pipe_, 256);
        Duplicate(one_, 1.0f, 8);
        Duplicate(zeros_, 0.0f, LANES * 8);
        Settle<HardEvent::V_MTE3>();
    }
    __aicore__ inline void Send()
    {
        for (uint32_t token = 0; token < tokens_; ++token) {
            for (uint32_t lane = 0; lane < senders_; ++lane) {
                const uint32_t peer = (rank_ + lane + 1) % context_->rankNum;
                GlobalTensor<float> data;
                data.SetGlobalBuffer((__gm__ float *)(Window(peer) + (token * LANES + lane) * 64));
                DataCopy(data, row_, 16);
                PipeBarrier<PIPE_MTE3>();
                GlobalTensor<float> flag;
                flag.SetGlobalBuffer((__gm__ float *)(Window(peer) + STATE + token * LANES * SLOT + lane * SLOT));
                DataCopy(flag, one_, 8);
            }
        }
    }
    __aicore__ inline void Receive()
    {
        for (uint32_t token = 0; token < tokens_; ++token) {
            GlobalTensor<float> data;
            data.SetGlobalBuffer((__gm__ float *)(Window(rank_) + token * LANES * 64));
            // race: DataCopy(row_[128], data, 16);

            Await(token);
            DataCopy(row_[64], data, LANES * 16);
        }
    }

private:
    __aicore__ inline GM_ADDR Window(uint32_t rank) { return (GM_ADDR)context_->windowsIn[rank]; }
    __aicore__ inline void Await(uint32_t token)
    {
        GlobalTensor<float> flags;
        flags.SetGlobalBuffer((__gm__ float *)(Window(rank_) + STATE + token * LANES * SLOT));
        const float target = 8.0f * senders_;
        float total = 0.0f;
        while (total < target - 0.5f || total > target + 0.5f) {
            Settle<HardEvent::S_MTE2>();
            DataCopy(seen_, flags, LANES * 8);
            Settle<HardEvent::MTE2_V>();
            Sum(seen_, seen_, SumParams{1, LANES * 8, LANES * 8});
            Settle<HardEvent::V_S>();
            total = seen_(0);
        }
        Settle<HardEvent::S_MTE3>();
        DataCopy(flags, zeros_, LANES * 8);
    }

    TPipe pipe_;
    __gm__ HcclCombineOpParam *context_;
    uint32_t rank_, tokens_, senders_;
    LocalTensor<float> one_, zeros_, seen_, row_;
};

extern "C" __global__ __aicore__ void token_flags(uint32_t tokens, uint32_t senders)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    Combine combine;
    combine.Init(tokens, senders);
    combine.Send();
    combine.Receive();
}
