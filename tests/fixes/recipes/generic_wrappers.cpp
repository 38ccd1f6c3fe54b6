// One pair of wrappers serves every flag, resets included. The poll holds the only drain.
// launch: generic_wrappers(windows(), card, 2)
// cards: 2
// cores: 1
// kernel: aiv
// safety: review
#include "kernel_operator.h"
#include "pipes.h"
using namespace AscendC;

constexpr uint32_t FLAGS = 4096;
constexpr uint32_t FLAG_SIZE = 32;

class Channel {
public:
    __aicore__ inline void Init(GM_ADDR table, TPipe &pipe)
    {
        for (uint32_t rank = 0; rank < 2; ++rank) {
            windows_[rank] = (GM_ADDR)((__gm__ uint64_t *)table)[rank];
        }
        tag_ = Scratch<int32_t>(pipe, 8);
    }
    __aicore__ inline void Record(uint32_t rank, uint64_t index, int32_t tag)
    {
        flag_.SetGlobalBuffer((__gm__ int32_t *)(windows_[rank] + FLAGS + index * FLAG_SIZE));
        tag_.SetValue(0, tag);
        pipe_barrier(PIPE_ALL);
        DataCopy(flag_, tag_, FLAG_SIZE / sizeof(int32_t));
        pipe_barrier(PIPE_ALL);
    }
    __aicore__ inline void WaitFlag(uint32_t rank, uint64_t index, int32_t tag)
    {
        flag_.SetGlobalBuffer((__gm__ int32_t *)(windows_[rank] + FLAGS + index * FLAG_SIZE));
        while (true) {
            DataCopy(tag_, flag_, FLAG_SIZE / sizeof(int32_t));
            pipe_barrier(PIPE_ALL);
            if (tag_.GetValue(0) == tag) {
                break;
            }
        }
    }

    GM_ADDR windows_[2];

private:
    GlobalTensor<int32_t> flag_;
    LocalTensor<int32_t> tag_;
};

extern "C" __global__ __aicore__ void generic_wrappers(GM_ADDR table, uint32_t rank, int32_t rounds)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    TPipe pipe;
    Channel channel;
    channel.Init(table, pipe);
    LocalTensor<int32_t> row = Scratch<int32_t>(pipe, 16);
    GlobalTensor<int32_t> data;
    data.SetGlobalBuffer((__gm__ int32_t *)channel.windows_[1]);
    for (int32_t tag = 1; tag <= rounds; ++tag) {
        if (rank == 0) {
            DataCopy(data, row, 16);
            channel.Record(1, 0, tag);
            DataCopy(row, data[64], 16);
            channel.WaitFlag(0, 1, tag);
        } else {
            // race: DataCopy(row, data, 16);

            channel.WaitFlag(1, 0, tag);
            DataCopy(row, data, 16);
            channel.Record(1, 0, 0);
            channel.Record(0, 1, tag);
        }
    }
}
