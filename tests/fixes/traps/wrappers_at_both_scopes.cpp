// The same two wrappers link the cores of a card, and then the cards. Core flags inside them would hang.
// launch: wrappers_at_both_scopes(windows(), card, 7)
// cards: 2
// cores: 2
// kernel: aiv
#include "kernel_operator.h"
using namespace AscendC;

struct Flags {
    __gm__ uint64_t *windows;

    __aicore__ inline __gm__ int32_t *At(int32_t rank, int32_t index) { return (__gm__ int32_t *)windows[rank] + index * 16; }
    __aicore__ inline void Post(int32_t rank, int32_t index, int32_t tag) { WriteGmByPassDCache(At(rank, index), tag); }
    __aicore__ inline void Await(int32_t rank, int32_t index, int32_t tag)
    {
        while (ReadGmByPassDCache(At(rank, index)) != tag) {
        }
    }
};

extern "C" __global__ __aicore__ void wrappers_at_both_scopes(GM_ADDR table, int32_t rank, int32_t tag)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    Flags flags{(__gm__ uint64_t *)table};
    __gm__ int32_t *theirs = (__gm__ int32_t *)flags.windows[1 - rank];
    __gm__ int32_t *mine = (__gm__ int32_t *)flags.windows[rank];
    if (GetBlockIdx() == 1) {
        theirs[256] = 42;
        flags.Post(rank, 0, tag);
        // race: theirs[256] = 43;

    } else {
        flags.Await(rank, 0, tag);
        flags.Post(1 - rank, 1, tag);
        flags.Await(rank, 1, tag);
        mine[512] = mine[256];
    }
}
