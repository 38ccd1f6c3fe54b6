#pragma once
#include "kernel_operator.h"

template <AscendC::HardEvent event> __aicore__ inline void Settle()
{
    AscendC::SetFlag<event>(EVENT_ID0);
    AscendC::WaitFlag<event>(EVENT_ID0);
}

template <typename T> __aicore__ inline AscendC::LocalTensor<T> Scratch(AscendC::TPipe &pipe, uint32_t count)
{
    AscendC::TBuf<> buffer;
    pipe.InitBuffer(buffer, count * sizeof(T));
    return buffer.Get<T>();
}
