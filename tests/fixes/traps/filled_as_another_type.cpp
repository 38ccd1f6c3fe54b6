// The buffer is filled with half words.
// launch: filled_as_another_type(gm(0), 3)
// cards: 2
// cores: 1
// kernel: aiv
#include "kernel_operator.h"
#include "shmem.h"
#include "../recipes/pipes.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void filled_as_another_type(GM_ADDR work, int32_t n)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    int32_t me = aclshmem_my_pe();
    __gm__ int32_t *flag = (__gm__ int32_t *)work;
    TPipe pipe;
    auto ub = Scratch<int32_t>(pipe, 64);
    GlobalTensor<int32_t> g;
    g.SetGlobalBuffer((__gm__ int32_t *)aclshmem_ptr(flag, 0));
    if (me == 1) {
        Duplicate(ub.ReinterpretCast<int16_t>(), n, 16);
        PipeBarrier<PIPE_ALL>();
        DataCopy(g, ub, 8);
    } else {
        int32_t v;
        do {
            v = ReadGmByPassDCache(flag);
        } while (v == 0);
    }
}
