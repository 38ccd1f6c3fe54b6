// At the call, the name in the helper's address is another constant.
// launch: constant_of_another_namespace(gm(0))
// cards: 1
// cores: 2
// kernel: aiv
#include "kernel_operator.h"
using namespace AscendC;

constexpr int32_t OFF = 32;

namespace a {
    constexpr int32_t OFF = 16;
    __aicore__ inline void Set(__gm__ int32_t *f, int32_t v)
    {
        WriteGmByPassDCache(f + OFF, v);
    }
}

extern "C" __global__ __aicore__ void constant_of_another_namespace(GM_ADDR work)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    int32_t core = GetBlockIdx();
    __gm__ int32_t *flag = (__gm__ int32_t *)work;
    if (core == 0) {
        a::Set(flag + 256, 2);
        a::Set(flag, 1);
    } else {
        while (ReadGmByPassDCache(flag + 16) != 1) {
        }
    }
}
