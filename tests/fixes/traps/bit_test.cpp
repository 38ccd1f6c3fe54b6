// The poll tests one bit, so the value that it compares with is not the flag's.
// launch: bit_test(gm(0), gm(1))
// cards: 2
// cores: 1
// kernel: aiv
#include "kernel_operator.h"
#include "shmem.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void bit_test(GM_ADDR heap, GM_ADDR out)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    __gm__ uint32_t *status = (__gm__ uint32_t *)heap;
    if (aclshmem_my_pe() == 0) {
        aclshmem_uint32_p(status + 16, 42, 1);
        aclshmem_uint32_p(status, 0x13, 1);
    } else {
        // race: *(__gm__ uint32_t *)out = status[16];

        while ((ReadGmByPassDCache(status) & 0x2) != 0x2) {
        }
    }
}
