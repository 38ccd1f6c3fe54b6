// The report behind the statement is that of the other flag.
// launch: two_sets_in_one_statement(gm(0))
// cards: 2
// cores: 1
// kernel: aiv
#include "kernel_operator.h"
#include "shmem.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void two_sets_in_one_statement(GM_ADDR work)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    int32_t me = aclshmem_my_pe();
    __gm__ int32_t *flag = (__gm__ int32_t *)work;
    if (me == 0) {
        aclshmem_int32_p(flag, 1, 1), aclshmem_int32_p(flag + 256, 1, 1);
    } else {
        while (ReadGmByPassDCache(flag) != 1) {
        }
        while (ReadGmByPassDCache(flag + 256) != 1) {
        }
    }
}
