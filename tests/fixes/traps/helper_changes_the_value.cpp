// The helper raises the member after it has written it.
// launch: helper_changes_the_value(gm(0), 3)
// cards: 2
// cores: 1
// kernel: aiv
#include "kernel_operator.h"
#include "shmem.h"
using namespace AscendC;

struct K {
    __gm__ int32_t *f;
    int32_t tag;
    __aicore__ inline void Put(__gm__ int32_t *q, int32_t v)
    {
        aclshmem_int32_p(q, v, 1);
        ++tag;
    }
    __aicore__ inline void Run(__gm__ int32_t *q, int32_t n)
    {
        f = q;
        tag = n;
        if (aclshmem_my_pe() == 0) {
            Put(f, tag);
            Put(f + 64, 0);
        } else {
            while (ReadGmByPassDCache(f) != tag) {
            }
        }
    }
};

extern "C" __global__ __aicore__ void helper_changes_the_value(GM_ADDR work, int32_t n)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    int32_t me = aclshmem_my_pe();
    __gm__ int32_t *flag = (__gm__ int32_t *)work;
    K a;
    a.Run(flag, n);
}
