// The cores disagree on the member that holds the producer's number.
// launch: producer_differs_by_core(gm(0))
// cards: 1
// cores: 3
// kernel: aiv
// unless: `who` is the same number
#include "kernel_operator.h"
using namespace AscendC;

struct K {
    __gm__ int32_t *f;
    int32_t who;
    __aicore__ inline void Init(__gm__ int32_t *q, int32_t t)
    {
        f = q;
        who = t;
    }
    __aicore__ inline void Set()
    {
        if (GetBlockIdx() == who) WriteGmByPassDCache(f, 1);
    }
    __aicore__ inline void Wait()
    {
        while (ReadGmByPassDCache(f) < 1) {
        }
    }
};

extern "C" __global__ __aicore__ void producer_differs_by_core(GM_ADDR work)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    int32_t core = GetBlockIdx();
    __gm__ int32_t *flag = (__gm__ int32_t *)work;
    K a;
    a.Init(flag, core == 1 ? 1 : 5);
    a.Set();
    a.Wait();
}
