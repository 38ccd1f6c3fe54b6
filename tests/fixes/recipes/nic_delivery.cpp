// The NIC writes the message and its flag, so the trace has no set that a wait could match.
// launch: nic_delivery(gm(0), gm(1))
// cards: 2
// cores: 1
// kernel: aiv
// safety: scopes-only template
#include "kernel_operator.h"
#include "pipes.h"
#include "shmem.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void nic_delivery(GM_ADDR heap, GM_ADDR out)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    TPipe pipe;
    LocalTensor<uint32_t> scratch = Scratch<uint32_t>(pipe, 16);
    __gm__ uint32_t *inbox = (__gm__ uint32_t *)heap;
    __gm__ uint32_t *outbox = inbox + 64;
    outbox[15] = 1;
    PipeBarrier<PIPE_ALL>();
    aclshmemx_roce_put_nbi(inbox, outbox, (__ubuf__ uint32_t *)scratch.GetPhyAddr(), 16, 1 - aclshmem_my_pe(), 0);
    while (ReadGmByPassDCache(inbox + 15) != 1) {
    }
    *(__gm__ uint32_t *)out = inbox[0];
}
