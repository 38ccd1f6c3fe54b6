// One variable, which a branch has made another number on the producer.
// launch: value_chosen_by_core(gm(0))
// cards: 1
// cores: 2
// kernel: aiv
#include "kernel_operator.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void value_chosen_by_core(GM_ADDR work)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    int32_t core = GetBlockIdx();
    __gm__ int32_t *flag = (__gm__ int32_t *)work;
    int32_t v = 1;
    if (core == 0) v = 2;
    if (core == 0) {
        WriteGmByPassDCache(flag, v);
    } else {
        while (ReadGmByPassDCache(flag) < v) {
        }
    }
}
