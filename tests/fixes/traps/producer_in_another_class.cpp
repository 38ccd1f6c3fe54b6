// The waiter's class has a member named as the one that holds the producer.
// launch: producer_in_another_class(gm(0), 3)
// cards: 1
// cores: 3
// kernel: aiv
#include "kernel_operator.h"
using namespace AscendC;

struct A {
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
};

struct B {
    __gm__ int32_t *f;
    int32_t who;
    __aicore__ inline void Init(__gm__ int32_t *q, int32_t t)
    {
        f = q;
        who = t;
    }
    __aicore__ inline void Wait()
    {
        while (ReadGmByPassDCache(f) < 1) {
        }
    }
};

extern "C" __global__ __aicore__ void producer_in_another_class(GM_ADDR work, int32_t n)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    int32_t core = GetBlockIdx();
    __gm__ int32_t *flag = (__gm__ int32_t *)work;
    A a;
    a.Init(flag, n - 1);
    a.Set();
    B b;
    b.Init(flag, 0);
    b.Wait();
}
