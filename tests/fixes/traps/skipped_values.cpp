// The flag rises in steps of four, so most values that the consumer waits for are never written.
// launch: skipped_values(gm(0), gm(1))
// cards: 2
// cores: 1
// kernel: aiv
#include "kernel_operator.h"
#include "shmem.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void skipped_values(GM_ADDR heap, GM_ADDR out)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    __gm__ int32_t *count = (__gm__ int32_t *)heap;
    if (aclshmem_my_pe() == 0) {
        for (int32_t made = 4; made <= 8; made += 4) {
            aclshmem_int32_p(count, made, 1);
        }
    } else {
        for (int32_t item = 1; item <= 8; ++item) {
            while (ReadGmByPassDCache(count) < item) {
            }
            ((__gm__ int32_t *)out)[item] = item;
        }
    }
}
