// Core 0 publishes its progress through the library. Core 1 fetches the other card's progress and
// copies whatever has arrived, so the loop moves payload too.
// launch: progress_poll(gm(0), gm(1), gm(2), 3, 1024)
// cards: 2
// cores: 2
// kernel: aiv
// safety: review
#include "kernel_operator.h"
#include "pipes.h"
#include "shmem.h"
using namespace AscendC;

constexpr int32_t CHUNK = 16;

extern "C" __global__ __aicore__ void progress_poll(GM_ADDR heap, GM_ADDR in, GM_ADDR out, int32_t chunks, int32_t magic)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    TPipe pipe;
    LocalTensor<int32_t> scratch = Scratch<int32_t>(pipe, 8);
    __ubuf__ int32_t *seen = (__ubuf__ int32_t *)scratch.GetPhyAddr();
    __gm__ int32_t *progress = (__gm__ int32_t *)heap;
    __gm__ int32_t *staged = progress + 64;
    const int32_t me = aclshmem_my_pe();
    if (GetBlockIdx() == 0) {
        for (int32_t sent = 0; sent < chunks; ++sent) {
            aclshmem_int32_put_nbi(staged + sent * CHUNK, (__gm__ int32_t *)in + sent * CHUNK, CHUNK, me);
            Settle<HardEvent::MTE3_S>();
            aclshmemx_signal_op(progress, magic + sent + 1, ACLSHMEM_SIGNAL_SET, me);
        }
        return;
    }
    const int32_t peer = 1 - me;
    // race: aclshmem_int32_get((__gm__ int32_t *)out, staged, CHUNK, peer);

    int32_t copied = 0;
    while (copied < chunks) {
        aclshmemx_mte_get_nbi(seen, progress, 1u, peer, EVENT_ID0);
        PipeBarrier<PIPE_ALL>();
        if ((*seen >> 10) != (magic >> 10)) {
            continue;
        }
        const int32_t ready = *seen - magic;
        if (ready <= copied) {
            continue;
        }
        aclshmem_int32_get_nbi((__gm__ int32_t *)out + copied * CHUNK, staged + copied * CHUNK, (ready - copied) * CHUNK, peer);
        PipeBarrier<PIPE_ALL>();
        copied = ready;
    }
}
