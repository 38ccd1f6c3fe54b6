// The copy starts with a count, and the flag that the poll tests is its second word.
// launch: flag_in_second_word(windows(), card, 9)
// cards: 2
// cores: 1
// kernel: aiv
#include "kernel_operator.h"
#include "../recipes/pipes.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void flag_in_second_word(GM_ADDR table, uint32_t rank, int32_t tag)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    TPipe pipe;
    LocalTensor<int32_t> status = Scratch<int32_t>(pipe, 8);
    __gm__ uint64_t *windows = (__gm__ uint64_t *)table;
    GlobalTensor<int32_t> theirs;
    theirs.SetGlobalBuffer((__gm__ int32_t *)windows[1 - rank]);
    GlobalTensor<int32_t> mine;
    mine.SetGlobalBuffer((__gm__ int32_t *)windows[rank]);
    status.SetValue(1, tag);
    status.SetValue(0, 100 + rank);
    PipeBarrier<PIPE_ALL>();
    DataCopy(theirs, status, 8);
    // race: ((__gm__ int32_t *)windows[1 - rank])[64] = ((__gm__ int32_t *)windows[rank])[64];

    while (ReadGmByPassDCache((__gm__ int32_t *)windows[rank] + 1) != tag) {
    }
}
