// The getter moves the window's start by the caller's core.
// launch: getter_adds_the_core(gm(0), windows())
// cards: 2
// cores: 2
// kernel: aiv
#include "kernel_operator.h"
#include "shmem.h"
using namespace AscendC;

struct K {
    __gm__ uint64_t *windows;
    int32_t rankId;
    __aicore__ inline GM_ADDR Win(int32_t rank)
    {
        return (GM_ADDR)windows[rank] + GetBlockIdx() * 64;
    }
    __aicore__ inline void Run(GM_ADDR t, int32_t r)
    {
        windows = (__gm__ uint64_t *)t;
        rankId = r;
        if (rankId == 0 && GetBlockIdx() == 0) WriteGmByPassDCache((__gm__ int32_t *)Win(1) + 16, 1);
        if (rankId == 1 && GetBlockIdx() == 1) while (ReadGmByPassDCache((__gm__ int32_t *)Win(rankId)) != 1) {
        }
    }
};

extern "C" __global__ __aicore__ void getter_adds_the_core(GM_ADDR work, GM_ADDR table)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    int32_t me = aclshmem_my_pe();
    K a;
    a.Run(table, me);
}
