// At the wait, a local hides the constant that names the producer.
// launch: local_hides_the_producer(gm(0))
// cards: 1
// cores: 3
// kernel: aiv
#include "kernel_operator.h"
using namespace AscendC;

constexpr int32_t lead = 1;

extern "C" __global__ __aicore__ void local_hides_the_producer(GM_ADDR work)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    int32_t core = GetBlockIdx();
    __gm__ int32_t *flag = (__gm__ int32_t *)work;
    if (core == lead) {
        WriteGmByPassDCache(flag, 1);
    } else {
        int32_t lead = 2;
        while (ReadGmByPassDCache(flag) == 0) {
        }
        flag[64 + core * 16] = lead;
    }
}
