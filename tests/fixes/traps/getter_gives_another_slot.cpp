// The member behind the getter changes in the statement of the set.
// launch: getter_gives_another_slot(gm(0), 3)
// cards: 1
// cores: 2
// kernel: aiv
#include "kernel_operator.h"
using namespace AscendC;

struct K {
    int32_t turn;
    __gm__ int32_t *f;
    __aicore__ inline __gm__ int32_t *Slot()
    {
        return f + turn * 16;
    }
    __aicore__ inline void Run(__gm__ int32_t *q, int32_t n)
    {
        f = q;
        turn = n;
        if (GetBlockIdx() == 0) {
            WriteGmByPassDCache(Slot(), 1), ++turn;
        } else {
            while (ReadGmByPassDCache(Slot()) != 1) {
            }
        }
    }
};

extern "C" __global__ __aicore__ void getter_gives_another_slot(GM_ADDR work, int32_t n)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    int32_t core = GetBlockIdx();
    __gm__ int32_t *flag = (__gm__ int32_t *)work;
    K a;
    a.Run(flag, n);
}
