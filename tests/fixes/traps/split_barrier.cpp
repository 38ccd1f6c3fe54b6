// A core writes between arriving and waiting. A barrier at the wait would vouch for that write.
// launch: split_barrier(gm(0), gm(1))
// cards: 1
// cores: 3
// kernel: aiv
#include "kernel_operator.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void split_barrier(GM_ADDR work, GM_ADDR out)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    __gm__ int32_t *arrived = (__gm__ int32_t *)work;
    __gm__ int32_t *rows = (__gm__ int32_t *)out;
    const int32_t core = GetBlockIdx();
    AtomicAdd(arrived, 1);
    rows[core * 16] = core;
    while (ReadGmByPassDCache(arrived) < GetBlockNum()) {
    }
    // race: rows[256 + core * 16] = rows[(core + 1) % GetBlockNum() * 16];

}
