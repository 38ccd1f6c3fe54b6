// Three of four cores mark a slot each and scan all the slots.
// launch: slot_barrier(gm(0), gm(1), 3)
// cards: 1
// cores: 4
// kernel: aiv
// safety: safe
#include "kernel_operator.h"
#include "pipes.h"
using namespace AscendC;

constexpr int32_t PRESENT = 1;

class Fill {
public:
    __aicore__ inline void Init(GM_ADDR work, GM_ADDR out, uint32_t used)
    {
        marks_.SetGlobalBuffer((__gm__ int32_t *)work);
        totals_.SetGlobalBuffer((__gm__ int32_t *)out);
        used_ = used;
        mark_ = Scratch<int32_t>(pipe_, 8);
        seen_ = Scratch<int32_t>(pipe_, 64);
        row_ = Scratch<int32_t>(pipe_, 16);
    }
    __aicore__ inline void Process()
    {
        if (GetBlockIdx() >= used_) {
            return;
        }
        SetAtomicAdd<int32_t>();
        DataCopy(totals_, row_, 16);
        SetAtomicNone();
        Settle<HardEvent::MTE3_S>();
        // race: DataCopy(row_, totals_, 16);

        Arrive();
        AwaitAll();
        DataCopy(row_, totals_, 16);
    }

private:
    __aicore__ inline void Arrive()
    {
        mark_.SetValue(0, PRESENT);
        Settle<HardEvent::S_MTE3>();
        DataCopy(marks_[GetBlockIdx() * 8], mark_, 8);
        Settle<HardEvent::MTE3_S>();
    }
    __aicore__ inline void AwaitAll()
    {
        while (true) {
            DataCopy(seen_, marks_, used_ * 8);
            Settle<HardEvent::MTE2_S>();
            bool all = true;
            for (uint32_t core = 0; core < used_; ++core) {
                if (seen_.GetValue(core * 8) != PRESENT) {
                    all = false;
                }
            }
            if (all) {
                break;
            }
        }
    }

    TPipe pipe_;
    uint32_t used_;
    GlobalTensor<int32_t> marks_, totals_;
    LocalTensor<int32_t> mark_, seen_, row_;
};

extern "C" __global__ __aicore__ void slot_barrier(GM_ADDR work, GM_ADDR out, uint32_t used)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    Fill fill;
    fill.Init(work, out, used);
    fill.Process();
}
