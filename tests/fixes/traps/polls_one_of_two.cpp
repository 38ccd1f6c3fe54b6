// An argument picks one of two flags, each with a producer of its own.
// launch: polls_one_of_two(gm(0), 3)
// cards: 1
// cores: 3
// kernel: aiv
#include "kernel_operator.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void polls_one_of_two(GM_ADDR work, int32_t n)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    int32_t core = GetBlockIdx();
    __gm__ int32_t *flag = (__gm__ int32_t *)work;
    if (core == 0) {
        WriteGmByPassDCache(flag, 1);
    }
    if (core == 1) {
        WriteGmByPassDCache(flag + 16, 1);
    }
    if (core == 2) {
        __gm__ int32_t *q = n > 2 ? flag + 16 : flag;
        while (ReadGmByPassDCache(q) != 1) {
        }
    }
}
