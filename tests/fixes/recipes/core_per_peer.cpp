// Each core serves the card of its own number, so the set picks its window with no rank in sight.
// launch: core_per_peer(windows(), card)
// cards: 2
// cores: 2
// kernel: aiv
// safety: review
#include "kernel_operator.h"
using namespace AscendC;

struct Context {
    uint64_t buffers[8];
};

class Exchange {
public:
    __aicore__ inline void Init(GM_ADDR context, int32_t rank)
    {
        context_ = (__gm__ Context *)context;
        rankId_ = rank;
    }

    __aicore__ inline void Run()
    {
        int32_t core = GetBlockIdx();
        if (core == rankId_) {
            return;
        }
        Words(core)[256] = 42;
        WriteGmByPassDCache((__gm__ int32_t *)Window(core) + rankId_ * 16, 1);
        // race: Words(rankId_)[512] = Words(rankId_)[256];

        while (ReadGmByPassDCache((__gm__ int32_t *)Window(rankId_) + core * 16) == 0) {
        }
        Words(rankId_)[512] = Words(rankId_)[256];
    }

private:
    __aicore__ inline GM_ADDR Window(int32_t index) { return (GM_ADDR)context_->buffers[index]; }
    __aicore__ inline __gm__ int32_t *Words(int32_t index) { return (__gm__ int32_t *)Window(index); }

    __gm__ Context *context_;
    int32_t rankId_;
};

extern "C" __global__ __aicore__ void core_per_peer(GM_ADDR context, int32_t rank)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    Exchange exchange;
    exchange.Init(context, rank);
    exchange.Run();
}
