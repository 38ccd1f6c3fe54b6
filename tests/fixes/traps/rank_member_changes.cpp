// A method changes the member that picked the window when it was bound.
// launch: rank_member_changes(gm(0), windows())
// cards: 2
// cores: 1
// kernel: aiv
#include "kernel_operator.h"
#include "shmem.h"
using namespace AscendC;

struct K {
    __gm__ uint64_t *windows;
    int32_t rankId;
    int32_t peerRank;
    __gm__ int32_t *theirs;
    __gm__ int32_t *mine;
    __aicore__ inline void Init(GM_ADDR t, int32_t r)
    {
        windows = (__gm__ uint64_t *)t;
        rankId = r;
        peerRank = 1 - r;
        theirs = (__gm__ int32_t *)windows[peerRank];
        mine = (__gm__ int32_t *)windows[rankId];
    }
    __aicore__ inline void Reset()
    {
        peerRank = 5;
    }
    __aicore__ inline void Run()
    {
        WriteGmByPassDCache(theirs, 1);
        while (ReadGmByPassDCache(mine) != 1) {
        }
    }
};

extern "C" __global__ __aicore__ void rank_member_changes(GM_ADDR work, GM_ADDR table)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    int32_t me = aclshmem_my_pe();
    K a;
    a.Init(table, me);
    a.Reset();
    a.Run();
}
