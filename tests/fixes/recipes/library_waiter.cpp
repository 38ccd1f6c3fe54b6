// The library reports the wait, with the real address and value. The set is a plain put.
// launch: library_waiter(gm(0), gm(1), 9)
// cards: 3
// cores: 1
// kernel: aiv
// safety: safe review
#include "kernel_operator.h"
#include "pipes.h"
#include "shmem.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void library_waiter(GM_ADDR heap, GM_ADDR out, int32_t stamp)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    TPipe pipe;
    LocalTensor<int32_t> word = Scratch<int32_t>(pipe, 8);
    __gm__ int32_t *bell = (__gm__ int32_t *)heap;
    __gm__ int32_t *letter = bell + 64;
    const int32_t right = (aclshmem_my_pe() + 1) % aclshmem_n_pes();
    aclshmem_int32_put_nbi(letter, (__gm__ int32_t *)out, 16, right);
    aclshmem_quiet();
    __ubuf__ int32_t *raw = (__ubuf__ int32_t *)word.GetPhyAddr();
    raw[0] = stamp;
    Settle<HardEvent::S_MTE3>();
    aclshmemx_mte_put_nbi(bell, raw, 1u, right, EVENT_ID0);
    // race: ((__gm__ int32_t *)out)[64] = letter[0];

    aclshmem_signal_wait_until(bell, ACLSHMEM_CMP_EQ, stamp);
    ((__gm__ int32_t *)out)[64] = letter[0];
}
