// Reported syncs on one card.
#include "handoff.h"

// likely-real real-reported: S write right_put 0; S read right_get 1
// flag-access flag-scoped: S write right_set 0; S read right_poll 1
extern "C" __global__ __aicore__ void right(__gm__ int32_t *flag, __gm__ int32_t *data, int32_t n)
{
    const int32_t core = GetBlockIdx();
    if (core == 0) {
        data[0] = 1; // @right_put
        MSTX_SOFT_SYNC_FUSE_SCOPE_START();
        WriteGmByPassDCache(flag, 1); // @right_set
        MSTX_SOFT_SYNC_FUSE_SCOPE_END();
        MSTX_SOFT_SYNC_CROSS_CORE_SET_FLAG_REPORT(7000, false);
    } else {
        MSTX_SOFT_SYNC_FUSE_SCOPE_START();
        while (ReadGmByPassDCache(flag) != 1) { // @right_poll
        }
        MSTX_SOFT_SYNC_FUSE_SCOPE_END();
        MSTX_SOFT_SYNC_CROSS_CORE_WAIT_FLAG_REPORT(7000, 0);
        data[4096] = data[0]; // @right_get
    }
}

// ineffective-report fault-signal-on-one-card: S write signal_put 0; S read signal_get 1
extern "C" __global__ __aicore__ void signal(__gm__ int32_t *flag, __gm__ int32_t *data, int32_t n)
{
    const int32_t core = GetBlockIdx();
    if (core == 0) {
        data[0] = 1; // @signal_put
        MSTX_SOFT_SYNC_FUSE_SCOPE_START();
        WriteGmByPassDCache(flag, 1);
        MSTX_SOFT_SYNC_FUSE_SCOPE_END();
        MSTX_SOFT_SYNC_SIGNAL_SET_REPORT(flag, 1);
    } else {
        MSTX_SOFT_SYNC_FUSE_SCOPE_START();
        while (ReadGmByPassDCache(flag) != 1) {
        }
        MSTX_SOFT_SYNC_FUSE_SCOPE_END();
        MSTX_SOFT_SYNC_SIGNAL_WAIT_REPORT(flag, Sanitizer::CompareOp::EQ, 1);
        data[4096] = data[0]; // @signal_get
    }
}

// ineffective-report fault-records-differ: S write mixed_put 0; S read mixed_get 1
extern "C" __global__ __aicore__ void mixed(__gm__ int32_t *flag, __gm__ int32_t *data, int32_t n)
{
    const int32_t core = GetBlockIdx();
    if (core == 0) {
        data[0] = 1; // @mixed_put
        MSTX_SOFT_SYNC_FUSE_SCOPE_START();
        WriteGmByPassDCache(flag, 1);
        MSTX_SOFT_SYNC_FUSE_SCOPE_END();
        MSTX_SOFT_SYNC_CROSS_CORE_SET_FLAG_REPORT(7000, false);
    } else {
        MSTX_SOFT_SYNC_FUSE_SCOPE_START();
        while (ReadGmByPassDCache(flag) != 1) {
        }
        MSTX_SOFT_SYNC_FUSE_SCOPE_END();
        MSTX_SOFT_SYNC_SIGNAL_WAIT_REPORT(flag, Sanitizer::CompareOp::EQ, 1);
        data[4096] = data[0]; // @mixed_get
    }
}

// unreported-sync unreported-wait: S write half_put 0; S read half_get 1
extern "C" __global__ __aicore__ void half(__gm__ int32_t *flag, __gm__ int32_t *data, int32_t n)
{
    const int32_t core = GetBlockIdx();
    if (core == 0) {
        data[0] = 1; // @half_put
        MSTX_SOFT_SYNC_FUSE_SCOPE_START();
        WriteGmByPassDCache(flag, 1);
        MSTX_SOFT_SYNC_FUSE_SCOPE_END();
        MSTX_SOFT_SYNC_CROSS_CORE_SET_FLAG_REPORT(7000, false);
    } else {
        MSTX_SOFT_SYNC_FUSE_SCOPE_START();
        while (ReadGmByPassDCache(flag) != 1) {
        }
        MSTX_SOFT_SYNC_FUSE_SCOPE_END();
        data[4096] = data[0]; // @half_get
    }
}

// unreported-sync unreported-set: S write other_half_put 0; S read other_half_get 1
extern "C" __global__ __aicore__ void other_half(__gm__ int32_t *flag, __gm__ int32_t *data, int32_t n)
{
    const int32_t core = GetBlockIdx();
    if (core == 0) {
        data[0] = 1; // @other_half_put
        MSTX_SOFT_SYNC_FUSE_SCOPE_START();
        WriteGmByPassDCache(flag, 1);
        MSTX_SOFT_SYNC_FUSE_SCOPE_END();
    } else {
        MSTX_SOFT_SYNC_FUSE_SCOPE_START();
        while (ReadGmByPassDCache(flag) != 1) {
        }
        MSTX_SOFT_SYNC_FUSE_SCOPE_END();
        MSTX_SOFT_SYNC_CROSS_CORE_WAIT_FLAG_REPORT(7000, 0);
        data[4096] = data[0]; // @other_half_get
    }
}

// ineffective-report fault-dropped: S write dropped_put 0; S read dropped_get 1
extern "C" __global__ __aicore__ void dropped(__gm__ int32_t *flag, __gm__ int32_t *data, int32_t n)
{
    const int32_t core = GetBlockIdx();
    if (core == 0) {
        data[0] = 1; // @dropped_put
        MSTX_SOFT_SYNC_FUSE_SCOPE_START();
        WriteGmByPassDCache(flag, 1);
        MSTX_SOFT_SYNC_CROSS_CORE_SET_FLAG_REPORT(7000, false);
        MSTX_SOFT_SYNC_FUSE_SCOPE_END();
    } else {
        MSTX_SOFT_SYNC_FUSE_SCOPE_START();
        while (ReadGmByPassDCache(flag) != 1) {
        }
        MSTX_SOFT_SYNC_FUSE_SCOPE_END();
        MSTX_SOFT_SYNC_CROSS_CORE_WAIT_FLAG_REPORT(7000, 0);
        data[4096] = data[0]; // @dropped_get
    }
}

// ineffective-report fault-no-drain: MTE3 write undrained_put 0; S read undrained_get 1
extern "C" __global__ __aicore__ void undrained(__gm__ int32_t *flag, __gm__ int32_t *data, int32_t n)
{
    const int32_t core = GetBlockIdx();
    GlobalTensor<int32_t> rows;
    rows.SetGlobalBuffer(data);
    LocalTensor<int32_t> row;
    if (core == 0) {
        DataCopy(rows, row, 1024); // @undrained_put
        MSTX_SOFT_SYNC_FUSE_SCOPE_START();
        WriteGmByPassDCache(flag, 1);
        MSTX_SOFT_SYNC_FUSE_SCOPE_END();
        MSTX_SOFT_SYNC_CROSS_CORE_SET_FLAG_REPORT(7000, false);
    } else {
        MSTX_SOFT_SYNC_FUSE_SCOPE_START();
        while (ReadGmByPassDCache(flag) != 1) {
        }
        MSTX_SOFT_SYNC_FUSE_SCOPE_END();
        MSTX_SOFT_SYNC_CROSS_CORE_WAIT_FLAG_REPORT(7000, 0);
        data[4096] = data[0]; // @undrained_get
    }
}

// likely-real real-reported: MTE3 write drained_put 0; S read drained_get 1
extern "C" __global__ __aicore__ void drained(__gm__ int32_t *flag, __gm__ int32_t *data, int32_t n)
{
    const int32_t core = GetBlockIdx();
    GlobalTensor<int32_t> rows;
    rows.SetGlobalBuffer(data);
    LocalTensor<int32_t> row;
    if (core == 0) {
        DataCopy(rows, row, 1024); // @drained_put
        SetFlag<HardEvent::MTE3_S>(EVENT_ID0);
        WaitFlag<HardEvent::MTE3_S>(EVENT_ID0);
        MSTX_SOFT_SYNC_FUSE_SCOPE_START();
        WriteGmByPassDCache(flag, 1);
        MSTX_SOFT_SYNC_FUSE_SCOPE_END();
        MSTX_SOFT_SYNC_CROSS_CORE_SET_FLAG_REPORT(7000, false);
    } else {
        MSTX_SOFT_SYNC_FUSE_SCOPE_START();
        while (ReadGmByPassDCache(flag) != 1) {
        }
        MSTX_SOFT_SYNC_FUSE_SCOPE_END();
        MSTX_SOFT_SYNC_CROSS_CORE_WAIT_FLAG_REPORT(7000, 0);
        data[4096] = data[0]; // @drained_get
    }
}

// ineffective-report fault-drain-in-scope: MTE3 write hidden_put 0; S read hidden_get 1
extern "C" __global__ __aicore__ void hidden(__gm__ int32_t *flag, __gm__ int32_t *data, int32_t n)
{
    const int32_t core = GetBlockIdx();
    GlobalTensor<int32_t> rows;
    rows.SetGlobalBuffer(data);
    LocalTensor<int32_t> row;
    if (core == 0) {
        DataCopy(rows, row, 1024); // @hidden_put
        MSTX_SOFT_SYNC_FUSE_SCOPE_START();
        PipeBarrier<PIPE_ALL>();
        WriteGmByPassDCache(flag, 1);
        MSTX_SOFT_SYNC_FUSE_SCOPE_END();
        MSTX_SOFT_SYNC_CROSS_CORE_SET_FLAG_REPORT(7000, false);
    } else {
        MSTX_SOFT_SYNC_FUSE_SCOPE_START();
        while (ReadGmByPassDCache(flag) != 1) {
        }
        MSTX_SOFT_SYNC_FUSE_SCOPE_END();
        MSTX_SOFT_SYNC_CROSS_CORE_WAIT_FLAG_REPORT(7000, 0);
        data[4096] = data[0]; // @hidden_get
    }
}

// likely-real real-reported: MTE3 write vouched_put 0; S read vouched_get 1
extern "C" __global__ __aicore__ void vouched(__gm__ int32_t *flag, __gm__ int32_t *data, int32_t n)
{
    const int32_t core = GetBlockIdx();
    GlobalTensor<int32_t> rows;
    rows.SetGlobalBuffer(data);
    LocalTensor<int32_t> row;
    if (core == 0) {
        DataCopy(rows, row, 1024); // @vouched_put
        MSTX_SOFT_SYNC_FUSE_SCOPE_START();
        PipeBarrier<PIPE_ALL>();
        WriteGmByPassDCache(flag, 1);
        MSTX_SOFT_SYNC_FUSE_SCOPE_END();
        MSTX_SOFT_SYNC_CROSS_CORE_SET_FLAG_REPORT(7000, true);
    } else {
        MSTX_SOFT_SYNC_FUSE_SCOPE_START();
        while (ReadGmByPassDCache(flag) != 1) {
        }
        MSTX_SOFT_SYNC_FUSE_SCOPE_END();
        MSTX_SOFT_SYNC_CROSS_CORE_WAIT_FLAG_REPORT(7000, 0);
        data[4096] = data[0]; // @vouched_get
    }
}

// ineffective-report fault-no-recorded-drain: MTE3 write same_pipe_put 0; S read same_pipe_get 1
extern "C" __global__ __aicore__ void same_pipe(__gm__ int32_t *flag, __gm__ int32_t *data, int32_t n)
{
    const int32_t core = GetBlockIdx();
    GlobalTensor<int32_t> rows, flags;
    rows.SetGlobalBuffer(data);
    flags.SetGlobalBuffer(flag);
    LocalTensor<int32_t> row;
    if (core == 0) {
        DataCopy(rows, row, 1024); // @same_pipe_put
        row.SetValue(0, 1);
        MSTX_SOFT_SYNC_FUSE_SCOPE_START();
        DataCopy(flags, row, 8);
        MSTX_SOFT_SYNC_FUSE_SCOPE_END();
        MSTX_SOFT_SYNC_CROSS_CORE_SET_FLAG_REPORT(7000, false);
    } else {
        MSTX_SOFT_SYNC_FUSE_SCOPE_START();
        while (ReadGmByPassDCache(flag) != 1) {
        }
        MSTX_SOFT_SYNC_FUSE_SCOPE_END();
        MSTX_SOFT_SYNC_CROSS_CORE_WAIT_FLAG_REPORT(7000, 0);
        data[4096] = data[0]; // @same_pipe_get
    }
}

// ineffective-report fault-flush-in-scope: S write flush_put 0; S read flush_get 1, dcci
extern "C" __global__ __aicore__ void flush(__gm__ int32_t *flag, __gm__ int32_t *data, int32_t n)
{
    const int32_t core = GetBlockIdx();
    if (core == 0) {
        data[0] = 1; // @flush_put
        MSTX_SOFT_SYNC_FUSE_SCOPE_START();
        dcci(data, 0);
        WriteGmByPassDCache(flag, 1);
        MSTX_SOFT_SYNC_FUSE_SCOPE_END();
        MSTX_SOFT_SYNC_CROSS_CORE_SET_FLAG_REPORT(7000, false);
    } else {
        MSTX_SOFT_SYNC_FUSE_SCOPE_START();
        while (ReadGmByPassDCache(flag) != 1) {
        }
        MSTX_SOFT_SYNC_FUSE_SCOPE_END();
        MSTX_SOFT_SYNC_CROSS_CORE_WAIT_FLAG_REPORT(7000, 0);
        data[4096] = data[0]; // @flush_get
    }
}

// ineffective-report fault-count: S write nobody_put 0; S read nobody_get 1
extern "C" __global__ __aicore__ void nobody(__gm__ int32_t *flag, __gm__ int32_t *data, int32_t n)
{
    const int32_t core = GetBlockIdx();
    data[core] = 1; // @nobody_put
    MSTX_SOFT_SYNC_FUSE_SCOPE_START();
    AtomicAdd(flag, 1);
    while (ReadGmByPassDCache(flag) < n) {
    }
    MSTX_SOFT_SYNC_FUSE_SCOPE_END();
    MSTX_SOFT_SYNC_CROSS_CORE_BARRIER_REPORT_EX(0, true, true);
    data[64 + core] = data[n]; // @nobody_get
}

// ineffective-report fault-no-recorded-drain: S write guide_put 0; S read guide_get 1
extern "C" __global__ __aicore__ void guide(__gm__ int32_t *flag, __gm__ int32_t *data, int32_t n)
{
    const int32_t core = GetBlockIdx();
    data[core] = 1; // @guide_put
    MSTX_SOFT_SYNC_FUSE_SCOPE_START();
    AtomicAdd(flag, 1);
    while (ReadGmByPassDCache(flag) < n) {
    }
    MSTX_SOFT_SYNC_FUSE_SCOPE_END();
    MSTX_SOFT_SYNC_CROSS_CORE_BARRIER_REPORT(n);
    data[64 + core] = data[n]; // @guide_get
}

// likely-real real-reported: S write barrier_put 0; S read barrier_get 1
extern "C" __global__ __aicore__ void barrier(__gm__ int32_t *flag, __gm__ int32_t *data, int32_t n)
{
    const int32_t core = GetBlockIdx();
    data[core] = 1; // @barrier_put
    MSTX_SOFT_SYNC_FUSE_SCOPE_START();
    AtomicAdd(flag, 1);
    while (ReadGmByPassDCache(flag) < n) {
    }
    MSTX_SOFT_SYNC_FUSE_SCOPE_END();
    MSTX_SOFT_SYNC_CROSS_CORE_BARRIER_REPORT_EX(n, true, true);
    data[64 + core] = data[n]; // @barrier_get
}
