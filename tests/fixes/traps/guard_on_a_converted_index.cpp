// One guard tests a `bool` made of the index of the core, and so names another core.
// launch: guard_on_a_converted_index(gm(0))
// cards: 1
// cores: 3
// kernel: aiv
#include "kernel_operator.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void guard_on_a_converted_index(GM_ADDR work)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    int32_t core = GetBlockIdx();
    __gm__ int32_t *flag = (__gm__ int32_t *)work;
    bool id = GetBlockIdx();
    if (id == 1) {
        if (core == 2) WriteGmByPassDCache(flag, 1);
    } else {
        while (ReadGmByPassDCache(flag) == 0) {
        }
    }
}
