// Each card's table of windows starts with its own.
// launch: table_starts_at_the_own_card(gm(0), windows())
// cards: 2
// cores: 1
// kernel: aiv
#include "kernel_operator.h"
#include "shmem.h"
using namespace AscendC;

struct K {
    GM_ADDR wins[2];
    int32_t rankId;
    __aicore__ inline void Init(GM_ADDR t, int32_t r)
    {
        rankId = r;
        for (int32_t rank = 0; rank < 2; ++rank) wins[rank] = (GM_ADDR)((__gm__ uint64_t *)t)[(rank + r) % 2];
    }
    __aicore__ inline void Run()
    {
        int32_t nextRank = 1, myRank = 0;
        WriteGmByPassDCache((__gm__ int32_t *)wins[nextRank], 1);
        while (ReadGmByPassDCache((__gm__ int32_t *)wins[myRank]) != 1) {
        }
    }
};

extern "C" __global__ __aicore__ void table_starts_at_the_own_card(GM_ADDR work, GM_ADDR table)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    int32_t me = aclshmem_my_pe();
    K a;
    a.Init(table, me);
    a.Run();
}
