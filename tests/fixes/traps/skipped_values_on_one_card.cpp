// The consumer sees one value of a rising flag several times, and a wait uses up its set.
// launch: skipped_values_on_one_card(gm(0), gm(1))
// cards: 1
// cores: 2
// kernel: aiv
#include "kernel_operator.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void skipped_values_on_one_card(GM_ADDR work, GM_ADDR out)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    __gm__ int32_t *count = (__gm__ int32_t *)work;
    if (GetBlockIdx() == 0) {
        for (int32_t made = 4; made <= 8; made += 4) {
            WriteGmByPassDCache(count, made);
        }
    } else {
        for (int32_t item = 1; item <= 8; ++item) {
            int32_t seen;
            do {
                seen = ReadGmByPassDCache(count);
            } while (seen < item);
            ((__gm__ int32_t *)out)[item] = seen;
        }
    }
}
