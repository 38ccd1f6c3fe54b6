// A barrier between ranks, with the peers shared out among the cores. A peer may be a round ahead.
// launch: rank_barrier(gm(0), 2)
// cards: 3
// cores: 2
// kernel: aiv
// safety: review
#include "kernel_operator.h"
using namespace AscendC;

constexpr uint32_t FLAGS = 1024;

__aicore__ inline int32_t AwaitCount(__gm__ int32_t *slot, int32_t count)
{
    do {
        dcci(slot, SINGLE_CACHE_LINE);
        if (*slot == count) {
            return *slot;
        }
        if (*slot == count + 1) {
            return *slot;
        }
    } while (true);
    return -1;
}

struct Team {
    __gm__ HcclCombineOpParam *context;
    int32_t count = 0;

    __aicore__ inline GM_ADDR operator()(int32_t rank) const { return (GM_ADDR)context->windowsIn[rank]; }
    __aicore__ inline void Meet()
    {
        const int32_t me = context->rankId;
        ++count;
        SyncAll<true>();
        for (int32_t peer = GetBlockIdx(); peer < context->rankNum; peer += GetBlockNum()) {
            __gm__ int32_t *theirs = (__gm__ int32_t *)(*this)(peer) + FLAGS + me * 16;
            *theirs = count;
            dcci(theirs, SINGLE_CACHE_LINE);
            AwaitCount((__gm__ int32_t *)(*this)(me) + FLAGS + peer * 16, count);
        }
        SyncAll<true>();
    }
};

extern "C" __global__ __aicore__ void rank_barrier(GM_ADDR out, int32_t rounds)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    Team team{(__gm__ HcclCombineOpParam *)GetHcclContext<HCCL_GROUP_ID_0>()};
    const int32_t me = team.context->rankId;
    __gm__ int32_t *right = (__gm__ int32_t *)team((me + 1) % team.context->rankNum);
    __gm__ int32_t *mine = (__gm__ int32_t *)team(me);
    __gm__ int32_t *sum = (__gm__ int32_t *)out + GetBlockIdx() * 16;
    for (int32_t round = 0; round < rounds; ++round) {
        right[round * 32 + GetBlockIdx() * 16] = round;
        // race: *sum += mine[round * 32];

        team.Meet();
        *sum += mine[round * 32] + mine[round * 32 + 16];
    }
}
