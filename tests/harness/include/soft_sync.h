// The macros as a user's own header outside the project might have them. Fixtures that only have to
// compile include it: the arguments are checked by the compiler, and nothing is recorded.
#pragma once
#ifdef __MSTX_DFX_REPORT__
#include "sanitizer_report.h"
template <typename... Arguments> int Checked(Arguments...);
#define CHECKED(...) Checked(__VA_ARGS__)
#define MSTX_SOFT_SYNC_ADDR(tensor) (uint64_t)(tensor).GetPhyAddr()
#define MSTX_SOFT_SYNC_WINDOW CHECKED
#define MSTX_SOFT_SYNC_FOR_EACH(index, begin, end, ...) for (int64_t index = (begin); index < (end); ++index) __VA_ARGS__
#else
#define MSTX_SOFT_SYNC_FOR_EACH(...)
#define CHECKED(...)
#endif
#define MSTX_SOFT_SYNC_FUSE_SCOPE_START CHECKED
#define MSTX_SOFT_SYNC_FUSE_SCOPE_END CHECKED
#define MSTX_SOFT_SYNC_SIGNAL_SET_REPORT CHECKED
#define MSTX_SOFT_SYNC_SIGNAL_WAIT_REPORT CHECKED
#define MSTX_SOFT_SYNC_CROSS_CORE_SET_FLAG_REPORT CHECKED
#define MSTX_SOFT_SYNC_CROSS_CORE_WAIT_FLAG_REPORT CHECKED
#define MSTX_SOFT_SYNC_CROSS_CORE_BARRIER_REPORT CHECKED
#define MSTX_SOFT_SYNC_CROSS_CORE_BARRIER_REPORT_EX CHECKED
#define MSTX_SOFT_SYNC_CROSS_NPU_BARRIER_REPORT CHECKED
#define MSTX_SOFT_SYNC_TOKEN_SET CHECKED
#define MSTX_SOFT_SYNC_TOKEN_WAIT CHECKED
#define MSTX_SOFT_SYNC_DRAIN CHECKED
