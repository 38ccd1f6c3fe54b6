// At the call, a local hides the constant in the helper's address.
// launch: local_hides_a_constant(gm(0))
// cards: 1
// cores: 2
// kernel: aiv
#include "kernel_operator.h"
using namespace AscendC;

constexpr int32_t OFF = 16;

__aicore__ inline void Set(__gm__ int32_t *f, int32_t v)
{
    WriteGmByPassDCache(f + OFF, v);
}

extern "C" __global__ __aicore__ void local_hides_a_constant(GM_ADDR work)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    int32_t core = GetBlockIdx();
    __gm__ int32_t *flag = (__gm__ int32_t *)work;
    if (core == 0) {
        int32_t OFF = 3;
        Set(flag + 256, 2);
        Set(flag, 1);
    } else {
        while (ReadGmByPassDCache(flag + 16) != 1) {
        }
    }
}
