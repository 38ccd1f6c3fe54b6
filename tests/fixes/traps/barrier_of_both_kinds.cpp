// Cube and vector cores all arrive, but the sanitizer counts AIC k and AIV k as one.
// launch: barrier_of_both_kinds(gm(0))
// cards: 1
// cores: 2
// kernel: mix
#include "kernel_operator.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void barrier_of_both_kinds(GM_ADDR work)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2);
    __gm__ int32_t *arrived = (__gm__ int32_t *)work;
    AtomicAdd(arrived, 1);
    while (ReadGmByPassDCache(arrived) < GetBlockNum() * 3) {
    }
}
