// A jump back passes the wait a second time.
// launch: waits_again_by_goto(gm(0))
// cards: 1
// cores: 2
// kernel: aiv
#include "kernel_operator.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void waits_again_by_goto(GM_ADDR work)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    int32_t core = GetBlockIdx();
    __gm__ int32_t *flag = (__gm__ int32_t *)work;
    int32_t i = 0;
    if (core == 1) {
        WriteGmByPassDCache(flag, 1);
        return;
    }
again:
    while (ReadGmByPassDCache(flag) != 1) {
    }
    if (++i < 2) goto again;
}
