// The member behind the getter changes between the staging and the copy.
// launch: getter_gives_another_value(gm(0), 3)
// cards: 2
// cores: 1
// kernel: aiv
#include "kernel_operator.h"
#include "shmem.h"
#include "../recipes/pipes.h"
using namespace AscendC;

struct K {
    int32_t tag;
    __gm__ int32_t *f;
    __aicore__ inline int32_t Tag()
    {
        return tag;
    }
    __aicore__ inline void Run(__gm__ int32_t *q, int32_t n)
    {
        tag = n;
        TPipe pipe;
        auto ub = Scratch<int32_t>(pipe, 8);
        GlobalTensor<int32_t> g;
        g.SetGlobalBuffer((__gm__ int32_t *)aclshmem_ptr(q, 1));
        if (aclshmem_my_pe() == 0) {
            ub.SetValue(0, Tag());
            ++tag;
            PipeBarrier<PIPE_ALL>();
            DataCopy(g, ub, 8);
        } else {
            int32_t v;
            do {
                v = ReadGmByPassDCache(q);
            } while (v == 0);
        }
    }
};

extern "C" __global__ __aicore__ void getter_gives_another_value(GM_ADDR work, int32_t n)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    int32_t me = aclshmem_my_pe();
    __gm__ int32_t *flag = (__gm__ int32_t *)work;
    K a;
    a.Run(flag, n);
}
