// The waiter keeps only the low half of a wide flag.
// launch: half_of_the_word_is_seen(gm(0), 3)
// cards: 2
// cores: 1
// kernel: aiv
#include "kernel_operator.h"
#include "shmem.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void half_of_the_word_is_seen(GM_ADDR work, int32_t n)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    int32_t me = aclshmem_my_pe();
    if (me == 0) {
        aclshmem_int64_p((__gm__ int64_t *)work, (int64_t)n << 32 | 1, 1);
    } else {
        int32_t v;
        do {
            v = ReadGmByPassDCache((__gm__ int64_t *)work);
        } while (v == 0);
    }
}
