// Nothing orders the put before the scalar flag. That race is real, and a drain in the fix would hide it.
// launch: flag_without_drain(gm(0), gm(1))
// cards: 2
// cores: 1
// kernel: aiv
// reveals: missing-drain
#include "kernel_operator.h"
#include "shmem.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void flag_without_drain(GM_ADDR heap, GM_ADDR out)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    __gm__ int32_t *bell = (__gm__ int32_t *)heap;
    __gm__ int32_t *letter = bell + 64;
    if (aclshmem_my_pe() == 0) {
        aclshmem_int32_put_nbi(letter, (__gm__ int32_t *)out, 16, 1);
        aclshmem_int32_p(bell, 1, 1);
    } else {
        while (ReadGmByPassDCache(bell) != 1) {
        }
        // race: *(__gm__ int32_t *)out = letter[0];

    }
}
