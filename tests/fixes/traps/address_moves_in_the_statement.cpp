// The statement of the set goes on to move its pointer.
// launch: address_moves_in_the_statement(gm(0))
// cards: 1
// cores: 2
// kernel: aiv
#include "kernel_operator.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void address_moves_in_the_statement(GM_ADDR work)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    int32_t core = GetBlockIdx();
    __gm__ int32_t *flag = (__gm__ int32_t *)work;
    if (core == 0) {
        WriteGmByPassDCache(flag, 1), flag += 16;
    } else {
        while (ReadGmByPassDCache(flag) != 1) {
        }
    }
}
