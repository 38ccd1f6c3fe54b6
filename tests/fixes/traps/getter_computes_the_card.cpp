// A getter gives the window of another card than its argument's.
// launch: getter_computes_the_card(gm(0), windows())
// cards: 2
// cores: 1
// kernel: aiv
#include "kernel_operator.h"
#include "shmem.h"
using namespace AscendC;

struct K {
    __gm__ uint64_t *windows;
    int32_t rankId;
    __aicore__ inline GM_ADDR Win(int32_t rank)
    {
        return (GM_ADDR)windows[rank];
    }
    __aicore__ inline GM_ADDR Other(int32_t rank)
    {
        return (GM_ADDR)windows[1 - rank];
    }
    __aicore__ inline void Run(GM_ADDR t, int32_t r)
    {
        windows = (__gm__ uint64_t *)t;
        rankId = r;
        if (rankId == 0) WriteGmByPassDCache((__gm__ int32_t *)Other(rankId), 1);
        else while (ReadGmByPassDCache((__gm__ int32_t *)Win(rankId)) != 1) {
        }
    }
};

extern "C" __global__ __aicore__ void getter_computes_the_card(GM_ADDR work, GM_ADDR table)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    int32_t me = aclshmem_my_pe();
    K a;
    a.Run(table, me);
}
