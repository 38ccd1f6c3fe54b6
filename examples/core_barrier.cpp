// A barrier by hand: each core marks its own slot, then scans the slots of all cores.
#include "kernel_operator.h"
using namespace AscendC;

class Rendezvous {
public:
    __aicore__ inline void Init(GM_ADDR workspace, TPipe &pipe)
    {
        slots_.SetGlobalBuffer((__gm__ int32_t *)workspace);
        pipe.InitBuffer(buffer_, 64 * 32);
        local_ = buffer_.Get<int32_t>();
    }

    __aicore__ inline void Meet(int32_t lap)
    {
        local_.SetValue(0, lap);
        PipeBarrier<PIPE_ALL>();
        DataCopy(slots_[GetBlockIdx() * 8], local_, 8);
        PipeBarrier<PIPE_ALL>();
        bool everyone = false;
        while (!everyone) {
            DataCopy(local_, slots_, GetBlockNum() * 8);
            PipeBarrier<PIPE_ALL>();
            everyone = true;
            for (int32_t core = 0; core < GetBlockNum(); ++core) {
                if (local_.GetValue(core * 8) < lap) {
                    everyone = false;
                }
            }
        }
    }

private:
    GlobalTensor<int32_t> slots_;
    TBuf<> buffer_;
    LocalTensor<int32_t> local_;
};

extern "C" __global__ __aicore__ void core_barrier(GM_ADDR workspace, int32_t laps)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    TPipe pipe;
    Rendezvous rendezvous;
    rendezvous.Init(workspace, pipe);
    for (int32_t lap = 1; lap <= laps; ++lap) {
        rendezvous.Meet(lap);
    }
}
