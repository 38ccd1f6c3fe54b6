// A block of the kind that users write by hand: both arms, and no #ifndef.
#ifdef __MSTX_DFX_REPORT__
#include "sanitizer_report.h"
#define MSTX_SOFT_SYNC_FUSE_SCOPE_START() Sanitizer::SanitizerFuseScopeStart()
#define MSTX_SOFT_SYNC_SIGNAL_SET_REPORT(where, what) \
    Sanitizer::SanitizerReport(Sanitizer::MstxSignalSet{(uint64_t)(where), (what)})
#else
#define MSTX_SOFT_SYNC_FUSE_SCOPE_START()
#define MSTX_SOFT_SYNC_SIGNAL_SET_REPORT(where, what)
#endif
