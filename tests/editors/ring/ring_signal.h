#pragma once

#include "kernel_operator.h"
#include "shmem.h"

// Tells the card `peer` that it may go on.
__aicore__ inline void NotifyPeer(__gm__ int32_t *ready, int peer)
{
    __gm__ int32_t *remote = (__gm__ int32_t *)aclshmem_ptr(ready, peer);
    *remote = 1;
    dcci_cacheline((__gm__ uint8_t *)remote);
}
