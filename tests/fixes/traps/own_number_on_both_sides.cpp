// One expression, which is another number on each core.
// launch: own_number_on_both_sides(gm(0))
// cards: 1
// cores: 2
// kernel: aiv
#include "kernel_operator.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void own_number_on_both_sides(GM_ADDR work)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    int32_t core = GetBlockIdx();
    __gm__ int32_t *flag = (__gm__ int32_t *)work;
    WriteGmByPassDCache(flag + core * 16, core + 1);
    if (core == 0) {
        while (ReadGmByPassDCache(flag + 16) < core + 1) {
        }
    }
}
