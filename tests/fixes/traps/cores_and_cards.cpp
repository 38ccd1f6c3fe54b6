// Every card sets every card's flag, its own too, and the waiter is another core.
// launch: cores_and_cards(gm(0), gm(1))
// cards: 2
// cores: 2
// kernel: aiv
#include "kernel_operator.h"
#include "shmem.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void cores_and_cards(GM_ADDR heap, GM_ADDR out)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    __gm__ int32_t *bells = (__gm__ int32_t *)heap;
    __gm__ int32_t *letters = bells + 256;
    const int32_t me = aclshmem_my_pe();
    for (int32_t peer = 0; peer < aclshmem_n_pes(); ++peer) {
        if (GetBlockIdx() == 0) {
            aclshmem_int32_p(letters + me * 16, 42, peer);
            aclshmem_int32_p(bells + me * 16, 1, peer);
        } else {
            while (ReadGmByPassDCache(bells + peer * 16) != 1) {
            }
            *(__gm__ int32_t *)out += letters[peer * 16];
        }
    }
}
