// The set's value comes from a method that counts its calls, and its rank is stepped in place.
// launch: arguments_that_count(gm(0))
// cards: 3
// cores: 1
// kernel: aiv
#include "kernel_operator.h"
#include "shmem.h"
using namespace AscendC;

struct Serial {
    int32_t last = 0;
    __aicore__ inline int32_t Next() { return ++last; }
};

extern "C" __global__ __aicore__ void arguments_that_count(GM_ADDR heap)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    __gm__ int32_t *bell = (__gm__ int32_t *)heap;
    if (aclshmem_my_pe() == 0) {
        Serial serial;
        int32_t peer = 1;
        aclshmem_int32_p(bell, serial.Next(), peer++);
        aclshmem_int32_p(bell, serial.Next(), peer++);
    } else {
        while (ReadGmByPassDCache(bell) != aclshmem_my_pe()) {
        }
    }
}
