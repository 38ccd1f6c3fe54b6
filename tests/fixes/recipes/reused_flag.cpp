// A stream with an acknowledgement: both flags carry the number of the turn.
// launch: reused_flag(gm(0), gm(1), 3)
// cards: 2
// cores: 1
// kernel: aiv
// safety: safe review
#include "kernel_operator.h"
#include "shmem.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void reused_flag(GM_ADDR heap, GM_ADDR out, int32_t turns)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    __gm__ int32_t *full = (__gm__ int32_t *)heap;
    __gm__ int32_t *empty = full + 16;
    __gm__ int32_t *cell = full + 32;
    for (int32_t turn = 1; turn <= turns; ++turn) {
        if (aclshmem_my_pe() == 0) {
            aclshmem_int32_p(cell, turn * turn, 1);
            aclshmem_quiet();
            aclshmem_int32_p(full, turn, 1);
            while (ReadGmByPassDCache(empty) != turn) {
            }
        } else {
            // race: if (turn == 2) *(__gm__ int32_t *)out = *cell;

            while (ReadGmByPassDCache(full) != turn) {
            }
            ((__gm__ int32_t *)out)[turn] = *cell;
            aclshmem_int32_p(empty, turn, 0);
        }
    }
}
