// An argument makes the loop's variable true before the first round.
// launch: done_before_the_poll(gm(0), 3)
// cards: 1
// cores: 2
// kernel: aiv
#include "kernel_operator.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void done_before_the_poll(GM_ADDR work, int32_t n)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    int32_t core = GetBlockIdx();
    __gm__ int32_t *flag = (__gm__ int32_t *)work;
    if (core == 0) {
        if (n > 5) WriteGmByPassDCache(flag, 1);
    } else {
        bool done = n < 5;
        while (!done) {
            done = ReadGmByPassDCache(flag) == 1;
        }
    }
}
