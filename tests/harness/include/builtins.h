// Stands in for what the device compiler knows without any header. Every instruction completes at
// once; the trace says which pipe it would have used.
#pragma once
#include <cstdint>
#include "host.h"

#define __aicore__
#define __global__
#define __gm__
#define __ubuf__
#define __simt_vf__
#define __simt_callee__
#define __launch_bounds__(...)
#define GM_ADDR uint8_t *
#define KERNEL_TASK_TYPE_DEFAULT(type)
#define KERNEL_TASK_TYPE(key, type)
#define TILING_KEY_IS(key) ((key) == 0)
#define ASCEND_IS_AIV (!host::IsCube())
#define ASCEND_IS_AIC (host::IsCube())
#define likely(x) (x)
#define unlikely(x) (x)
#define HOST_COMPILES_ONLY(result, name) \
    template <class... T, class... A> result name(A...) { host::Unsupported(#name); }

using half = float;
enum pipe_t { PIPE_S, PIPE_V, PIPE_M, PIPE_MTE1, PIPE_MTE2, PIPE_MTE3, PIPE_FIX, PIPE_ALL };
enum event_t { EVENT_ID0, EVENT_ID1, EVENT_ID2, EVENT_ID3, EVENT_ID4, EVENT_ID5, EVENT_ID6, EVENT_ID7 };
enum { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE, CACHELINE_OUT };

namespace host {
inline const char *Name(int pipe)
{
    const char *names[] = {"S", "V", "M", "MTE1", "MTE2", "MTE3", "FIX"};
    return names[pipe];
}
template <class T, class F> T Change(T *address, F change)
{
    struct State { T *at; F &change; T old; } state{address, change, T()};
    Atomic(address, sizeof(T), [](void *p) { State &s = *(State *)p; s.old = *s.at; *s.at = s.change(s.old); }, &state);
    return state.old;
}
template <class T> struct Same { using Type = T; };
}

inline void pipe_barrier(pipe_t pipe) { if (pipe == PIPE_ALL) host::Record("pipeall"); }
inline void set_flag(pipe_t from, pipe_t to, int) { host::Record("hset %s %s", host::Name(from), host::Name(to)); }
inline void wait_flag(pipe_t from, pipe_t to, int) { host::Record("hwait %s %s", host::Name(from), host::Name(to)); }
// In a MIX kernel two vector cores share the index of their block.
inline int64_t get_subblockdim() { return host::IsMix() && !host::IsCube() ? 2 : 1; }
inline int64_t get_subblockid() { return host::Block() % get_subblockdim(); }
inline int64_t get_block_idx() { return host::Block() / get_subblockdim(); }
int64_t get_acc_val();  // only for kernels that are compiled and not run
inline int64_t get_block_num() { return host::Blocks(); }
template <class... A> void dcci(const volatile void *address, A...) { host::Flush(address); }
template <class... A> void dsb(A...) {}
template <class T> T ld_dev(T *address, int) { return *address; }
template <class T> void st_dev(typename host::Same<T>::Type value, T *address, int) { *address = value; }
inline void trap() { host::Unsupported("trap"); }
inline void __threadfence() {}
template <class T, class V> T asc_atomic_add(T *at, V n) { return host::Change(at, [=](T v) { return v + n; }); }
template <class T, class A, class B> T asc_atomic_cas(T *at, A expected, B next)
{
    return host::Change(at, [=](T v) { return v == (T)expected ? (T)next : v; });
}
HOST_COMPILES_ONLY(void, copy_gm_to_ubuf)
HOST_COMPILES_ONLY(void, copy_ubuf_to_gm)
