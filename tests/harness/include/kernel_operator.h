// Stands in for Ascend C on the host. What the recipes do not need only compiles.
#pragma once
#include "builtins.h"

namespace AscendC {
#define HOST_EVENT(from, to) from##_##to = PIPE_##from * 8 + PIPE_##to, to##_##from = PIPE_##to * 8 + PIPE_##from
enum class HardEvent {
    HOST_EVENT(S, V), HOST_EVENT(S, MTE2), HOST_EVENT(S, MTE3),
    HOST_EVENT(V, MTE2), HOST_EVENT(V, MTE3), HOST_EVENT(MTE2, MTE3)
};
enum class TPosition { GM, VECIN, VECOUT, VECCALC };
using QuePosition = TPosition;
using TEventID = int;
enum class CacheLine { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum class DcciDst { CACHELINE_ALL, CACHELINE_OUT };
enum class CacheMode { CACHE_MODE_DISABLE, CACHE_MODE_NORMAL };
enum class RoundMode { CAST_NONE, CAST_RINT, CAST_ROUND };
enum class MemDsbT { ALL, DDR, UB };
constexpr uint32_t HCCL_GROUP_ID_0 = 0;

inline int64_t GetBlockIdx() { return host::Block(); }
inline int64_t GetBlockNum() { return host::Blocks(); }
inline int64_t GetTaskRation() { return get_subblockdim(); }
inline int64_t GetSubBlockNum() { return GetTaskRation(); }
inline int64_t GetSubBlockIdx() { return get_subblockid(); }
inline int64_t GetSystemCycle() { return host::Cycle(); }
inline uint8_t *GetUserWorkspace(uint8_t *workspace) { return workspace; }
inline void Trap() { trap(); }
template <class... A> void printf(A...) {}

struct HcclCombineOpParam {
    uint32_t rankId, rankNum;
    uint64_t windowsIn[8];
};
template <uint32_t group> uint8_t *GetHcclContext() { return (uint8_t *)host::Context(); }

template <class T> struct GlobalTensor {
    T *at = nullptr;
    void SetGlobalBuffer(T *address, uint64_t = 0) { at = address; }
    void SetL2CacheHint(CacheMode) {}
    const T *GetPhyAddr() const { return at; }
    T *GetPhyAddr(uint64_t index) const { return at + index; }
    T GetValue(uint64_t index) const { return at[index]; }
    void SetValue(uint64_t index, T value) const { at[index] = value; }
    T &operator()(uint64_t index) const { return at[index]; }
    GlobalTensor operator[](uint64_t index) const { return {at + index}; }
    template <class U> GlobalTensor<U> ReinterpretCast() const { return {(U *)at}; }
};

struct TBuffAddr {
    uint64_t bufferAddr;
};

template <class T> struct LocalTensor {
    union {
        T *at = nullptr;
        TBuffAddr address_;
    };
    void SetAddr(TBuffAddr address) { address_ = address; }
    uint64_t GetPhyAddr(uint64_t index = 0) const { return (uint64_t)(at + index); }
    T GetValue(uint64_t index) const { return at[index]; }
    template <class V> void SetValue(uint64_t index, V value) const { at[index] = (T)value; }
    T &operator()(uint64_t index) const { return at[index]; }
    LocalTensor operator[](uint64_t index) const { return {at + index}; }
    template <class U> LocalTensor<U> ReinterpretCast() const { return {(U *)at}; }
};

template <TPosition position = TPosition::VECCALC> struct TBuf {
    uint8_t *at = nullptr;
    template <class T> LocalTensor<T> Get(uint32_t = 0) const { return {(T *)at}; }
    template <class T> LocalTensor<T> GetWithOffset(uint32_t, uint32_t bytes) const { return {(T *)(at + bytes)}; }
};

template <TPosition position, int depth> struct TQue {
    template <class T> LocalTensor<T> AllocTensor() { host::Unsupported("TQue"); }
    template <class T> LocalTensor<T> DeQue() { host::Unsupported("TQue"); }
    template <class T> void EnQue(LocalTensor<T>) {}
    template <class T> void FreeTensor(LocalTensor<T>) {}
};
template <TPosition from, TPosition to, int depth> using TQueBind = TQue<from, depth>;

struct TPipe {
    template <TPosition p> void InitBuffer(TBuf<p> &buffer, uint32_t bytes) { buffer.at = (uint8_t *)host::AllocateUb(bytes); }
    template <class Queue> void InitBuffer(Queue &, int, uint32_t) {}
    TEventID FetchEventID(HardEvent) { return 0; }
};
inline TPipe *GetTPipePtr() { static TPipe pipe; return &pipe; }

template <pipe_t pipe> void PipeBarrier() { pipe_barrier(pipe); }
template <HardEvent e> void SetFlag(int id) { set_flag(pipe_t((int)e / 8), pipe_t((int)e % 8), id); }
template <HardEvent e> void WaitFlag(int id) { wait_flag(pipe_t((int)e / 8), pipe_t((int)e % 8), id); }
template <MemDsbT> void DataSyncBarrier() {}
template <bool aivOnly = true> void SyncAll() { host::SyncAll(true); }
template <bool aivOnly = true> void SyncAll(GlobalTensor<int32_t>, LocalTensor<int32_t>, int = 0) { host::SyncAll(false); }
template <int mode, pipe_t pipe> void CrossCoreSetFlag(int) { host::Unsupported("CrossCoreSetFlag"); }
template <int mode = 0, pipe_t pipe = PIPE_S> void CrossCoreWaitFlag(int) { host::Unsupported("CrossCoreWaitFlag"); }
template <bool aivOnly = true, class... A> void IBSet(A...) { host::Unsupported("IBSet"); }
template <bool aivOnly = true, class... A> void IBWait(A...) { host::Unsupported("IBWait"); }

template <class T, CacheLine line, DcciDst to = DcciDst::CACHELINE_OUT> void DataCacheCleanAndInvalid(const GlobalTensor<T> &tensor) { dcci(tensor.at); }
template <class T> T ReadGmByPassDCache(T *address) { return *address; }
template <class T> void WriteGmByPassDCache(T *address, typename host::Same<T>::Type value) { *address = value; }
template <class T> T AtomicAdd(T *address, typename host::Same<T>::Type n) { return asc_atomic_add(address, n); }
template <class T, class A, class B> T AtomicCas(T *at, A expected, B next) { return asc_atomic_cas(at, expected, next); }
template <class T, class V> T AtomicExch(T *at, V next) { return host::Change(at, [=](T) { return (T)next; }); }

template <class T> void SetAtomicAdd()
{
    host::SetAtomicAdd([](void *to, const void *from, size_t bytes) {
        for (size_t i = 0; i < bytes / sizeof(T); ++i) ((T *)to)[i] += ((const T *)from)[i];
    });
}
inline void SetAtomicNone() { host::SetAtomicAdd(nullptr); }

struct DataCopyParams {  // in blocks of 32 bytes
    uint16_t blockCount, blockLen, srcStride, dstStride;
};
struct DataCopyExtParams {  // in bytes, but for the stride on the UB side
    uint16_t blockCount;
    uint32_t blockLen, srcStride, dstStride, rsv;
};
template <class T> struct DataCopyPadExtParams {
    bool isPad;
    uint8_t leftPadding, rightPadding;
    T paddingValue;
};

template <class T> void Rows(T *to, T *from, uint32_t rows, uint32_t bytes, uint32_t toPitch, uint32_t fromPitch)
{
    for (uint32_t r = 0; r < rows; ++r) host::Copy((char *)to + r * toPitch, (char *)from + r * fromPitch, bytes);
}
#define HOST_COPY(To, From)                                                                                  \
    template <class T> void DataCopy(const To<T> &to, const From<T> &from, uint32_t count)                   \
    {                                                                                                        \
        host::Copy(to.at, from.at, count * sizeof(T) / 32 * 32);                                             \
    }                                                                                                        \
    template <class T> void DataCopy(const To<T> &to, const From<T> &from, const DataCopyParams &p)          \
    {                                                                                                        \
        Rows(to.at, from.at, p.blockCount, p.blockLen * 32, (p.blockLen + p.dstStride) * 32,                 \
             (p.blockLen + p.srcStride) * 32);                                                               \
    }
HOST_COPY(GlobalTensor, LocalTensor)
HOST_COPY(LocalTensor, GlobalTensor)
HOST_COPY(LocalTensor, LocalTensor)

template <class T> void DataCopyPad(const GlobalTensor<T> &to, const LocalTensor<T> &from, const DataCopyExtParams &p)
{
    Rows(to.at, from.at, p.blockCount, p.blockLen, p.blockLen + p.dstStride, ((p.blockLen + 31) / 32 + p.srcStride) * 32);
}
template <class T>
void DataCopyPad(const LocalTensor<T> &to, const GlobalTensor<T> &from, const DataCopyExtParams &p, const DataCopyPadExtParams<T> &)
{
    Rows(to.at, from.at, p.blockCount, p.blockLen, ((p.blockLen + 31) / 32 + p.dstStride) * 32, p.blockLen + p.srcStride);
}

template <class T, class V> void Duplicate(const LocalTensor<T> &to, V value, int count)
{
    for (int i = 0; i < count; ++i) to(i) = (T)value;
}
template <class T, class V> void Adds(const LocalTensor<T> &to, const LocalTensor<T> &from, V value, int count)
{
    for (int i = 0; i < count; ++i) to(i) = from(i) + (T)value;
}
template <class T> void ReduceSum(const LocalTensor<T> &to, const LocalTensor<T> &from, const LocalTensor<T> &, int count)
{
    T total = 0;
    for (int i = 0; i < count; ++i) total += from(i);
    to(0) = total;
}
template <class T> T GetAccVal();  // only for kernels that are compiled and not run
struct SumParams {
    uint32_t outter, inner, n;
};
template <class T> void Sum(const LocalTensor<T> &to, const LocalTensor<T> &from, const SumParams &p) { ReduceSum(to, from, to, p.n); }
HOST_COMPILES_ONLY(void, Add)
HOST_COMPILES_ONLY(void, Sub)
HOST_COMPILES_ONLY(void, Mul)
HOST_COMPILES_ONLY(void, Muls)
HOST_COMPILES_ONLY(void, Cast)
HOST_COMPILES_ONLY(void, ReduceMin)
HOST_COMPILES_ONLY(void, ReduceMax)
HOST_COMPILES_ONLY(void, GatherMask)
struct GatherMaskParams {
    uint16_t blockStride, repeats, sourceStride, patternStride;
};
HOST_COMPILES_ONLY(void, InitGlobalMemory)
}
