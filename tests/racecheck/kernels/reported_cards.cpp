// Reported syncs between cards.
#include "handoff.h"
#include "shmem.h"

// likely-real real-reported: S write right_put 0/0; S read right_get 0/1
extern "C" __global__ __aicore__ void right(__gm__ int32_t *flag, __gm__ int32_t *data, int32_t n)
{
    __gm__ int32_t *remote = (__gm__ int32_t *)aclshmem_ptr(flag, 1);
    if (aclshmem_my_pe() == 0) {
        data[0] = 1; // @right_put
        MSTX_SOFT_SYNC_FUSE_SCOPE_START();
        WriteGmByPassDCache(remote, 1);
        MSTX_SOFT_SYNC_FUSE_SCOPE_END();
        MSTX_SOFT_SYNC_SIGNAL_SET_REPORT(remote, 1);
    } else {
        MSTX_SOFT_SYNC_FUSE_SCOPE_START();
        while (ReadGmByPassDCache(flag) != 1) {
        }
        MSTX_SOFT_SYNC_FUSE_SCOPE_END();
        MSTX_SOFT_SYNC_SIGNAL_WAIT_REPORT(flag, Sanitizer::CompareOp::EQ, 1);
        data[4096] = data[0]; // @right_get
    }
}

// ineffective-report fault-core-across-cards: S write cores_put 0/0; S read cores_get 0/1
extern "C" __global__ __aicore__ void cores(__gm__ int32_t *flag, __gm__ int32_t *data, int32_t n)
{
    __gm__ int32_t *remote = (__gm__ int32_t *)aclshmem_ptr(flag, 1);
    if (aclshmem_my_pe() == 0) {
        data[0] = 1; // @cores_put
        MSTX_SOFT_SYNC_FUSE_SCOPE_START();
        WriteGmByPassDCache(remote, 1);
        MSTX_SOFT_SYNC_FUSE_SCOPE_END();
        MSTX_SOFT_SYNC_CROSS_CORE_SET_FLAG_REPORT(7000, false);
    } else {
        MSTX_SOFT_SYNC_FUSE_SCOPE_START();
        while (ReadGmByPassDCache(flag) != 1) {
        }
        MSTX_SOFT_SYNC_FUSE_SCOPE_END();
        MSTX_SOFT_SYNC_CROSS_CORE_WAIT_FLAG_REPORT(7000, 0);
        data[4096] = data[0]; // @cores_get
    }
}

// ineffective-report fault-no-echo: S write forgotten_put 0/0; S read forgotten_get 0/1
extern "C" __global__ __aicore__ void forgotten(__gm__ int32_t *flag, __gm__ int32_t *data, int32_t n)
{
    __gm__ int32_t *remote = (__gm__ int32_t *)aclshmem_ptr(flag, 1);
    if (aclshmem_my_pe() == 0) {
        data[0] = 1; // @forgotten_put
        MSTX_SOFT_SYNC_FUSE_SCOPE_START();
        WriteGmByPassDCache(remote, 1);
        MSTX_SOFT_SYNC_FUSE_SCOPE_END();
        MSTX_SOFT_SYNC_SIGNAL_SET_REPORT(remote, 1);
    } else {
        MSTX_SOFT_SYNC_FUSE_SCOPE_START();
        while (ReadGmByPassDCache(flag) != 1) {
        }
        MSTX_SOFT_SYNC_FUSE_SCOPE_END();
        MSTX_SOFT_SYNC_SIGNAL_WAIT_REPORT(flag, Sanitizer::CompareOp::EQ, 1);
        SyncAll();
        data[4096] = data[0]; // @forgotten_get
    }
}

// likely-real real-reported: S write echoed_put 0/0; S read echoed_get 0/1
extern "C" __global__ __aicore__ void echoed(__gm__ int32_t *flag, __gm__ int32_t *data, int32_t n)
{
    __gm__ int32_t *remote = (__gm__ int32_t *)aclshmem_ptr(flag, 1);
    if (aclshmem_my_pe() == 0) {
        data[0] = 1; // @echoed_put
        MSTX_SOFT_SYNC_FUSE_SCOPE_START();
        WriteGmByPassDCache(remote, 1);
        MSTX_SOFT_SYNC_FUSE_SCOPE_END();
        MSTX_SOFT_SYNC_SIGNAL_SET_REPORT(remote, 1);
    } else {
        MSTX_SOFT_SYNC_FUSE_SCOPE_START();
        while (ReadGmByPassDCache(flag) != 1) {
        }
        MSTX_SOFT_SYNC_FUSE_SCOPE_END();
        MSTX_SOFT_SYNC_SIGNAL_WAIT_REPORT(flag, Sanitizer::CompareOp::EQ, 1);
        SyncAll();
        MSTX_SOFT_SYNC_CROSS_CORE_BARRIER_REPORT_EX(n, true, false);
        data[4096] = data[0]; // @echoed_get
    }
}

// ineffective-report fault-rule: S write other_value_put 0/0; S read other_value_get 0/1
extern "C" __global__ __aicore__ void other_value(__gm__ int32_t *flag, __gm__ int32_t *data, int32_t n)
{
    __gm__ int32_t *remote = (__gm__ int32_t *)aclshmem_ptr(flag, 1);
    if (aclshmem_my_pe() == 0) {
        data[0] = 1; // @other_value_put
        MSTX_SOFT_SYNC_FUSE_SCOPE_START();
        WriteGmByPassDCache(remote, 1);
        MSTX_SOFT_SYNC_FUSE_SCOPE_END();
        MSTX_SOFT_SYNC_SIGNAL_SET_REPORT(remote, 2);
    } else {
        MSTX_SOFT_SYNC_FUSE_SCOPE_START();
        while (ReadGmByPassDCache(flag) != 1) {
        }
        MSTX_SOFT_SYNC_FUSE_SCOPE_END();
        MSTX_SOFT_SYNC_SIGNAL_WAIT_REPORT(flag, Sanitizer::CompareOp::EQ, 1);
        data[4096] = data[0]; // @other_value_get
    }
}
