// The cards give one member different numbers.
// launch: member_differs_by_card(gm(0), 3)
// cards: 2
// cores: 1
// kernel: aiv
// unless: `tag` is the same number
#include "kernel_operator.h"
#include "shmem.h"
using namespace AscendC;

struct K {
    __gm__ int32_t *f;
    int32_t tag;
    __aicore__ inline void Set()
    {
        aclshmem_int32_p(f, tag, 1);
    }
    __aicore__ inline void Wait()
    {
        while (ReadGmByPassDCache(f) < tag) {
        }
    }
};

extern "C" __global__ __aicore__ void member_differs_by_card(GM_ADDR work, int32_t n)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    int32_t me = aclshmem_my_pe();
    __gm__ int32_t *flag = (__gm__ int32_t *)work;
    K a;
    a.f = flag;
    a.tag = n;
    if (me == 0) {
        a.tag = n + 2;
        a.Set();
    } else {
        a.Wait();
    }
}
