// Streams and events.
#pragma once

#include <chrono>

#include "worker.h"

namespace sim {

inline Result createStream(Call& call, Handle* handle, unsigned flags) {
  if (flags != kStreamNonBlocking) return call.violate(ERROR_NOT_SUPPORTED, "only non-blocking streams are modelled");
  const auto stream = std::make_shared<Stream>();
  stream->context = call.context;
  state.streams[*handle = state.newHandle()] = stream;
  return SUCCESS;
}

// As in CUDA, the stream's queued work still runs.
inline Result destroyStream(Call& call, Handle handle) {
  if (const auto* stream = call.find(state.streams, handle, "stream")) {
    want(endOf(*stream));
    state.streams.erase(handle);
  }
  return call.result;
}

STANDIN_EXPORT Result NAMED(cuStreamCreate, hipStreamCreateWithFlags)(Handle* handle, unsigned flags) {
  ENTER(kContext);
  return createStream(call, handle, flags);
}

STANDIN_EXPORT Result NAMED(cuStreamDestroy_v2, hipStreamDestroy)(Handle handle) {
  ENTER(kContext);
  return destroyStream(call, handle);
}

STANDIN_EXPORT Result NAMED(cuEventCreate, hipEventCreateWithFlags)(Handle* handle, unsigned flags) {
  ENTER(kContext);
  if (flags & ~(kEventBlockingSync | kEventDisableTiming)) {
    return call.violate(ERROR_INVALID_VALUE, "unknown flags %#x", flags);
  }
  state.events[*handle = state.newHandle()] = {{call.context}, flags, {}, nullptr};
  return SUCCESS;
}

STANDIN_EXPORT Result NAMED(cuEventDestroy_v2, hipEventDestroy)(Handle handle) {
  ENTER(kContext);
  if (call.find(state.events, handle, "event")) state.events.erase(handle);
  return call.result;
}

STANDIN_EXPORT Result NAMED(cuEventRecord, hipEventRecord)(Handle handle, Handle streamHandle) {
  ENTER(kContext);
  Event* event = call.find(state.events, handle, "event");
  const auto stream = call.stream(streamHandle);
  if (call.failed()) return call.result;
  Operation operation;
  event->milliseconds = std::make_shared<double>();
  operation.run = [milliseconds = event->milliseconds] {
    *milliseconds = std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now().time_since_epoch()).count();
    return standin::Outcome{};
  };
  enqueue(stream, std::move(operation));
  event->mark = endOf(stream);
  return SUCCESS;
}

// Returns a copy, which outlasts a wait. CUDA takes an event that was never
// recorded as done, which hides a missing record.
inline Event recordedEvent(Call& call, Handle handle) {
  const Event* event = call.find(state.events, handle, "event");
  if (event == nullptr) return {};
  if (event->mark.stream == nullptr) call.violate(SUCCESS, "event %#zx was never recorded", handle);
  return *event;
}

STANDIN_EXPORT Result NAMED(cuStreamWaitEvent, hipStreamWaitEvent)(Handle streamHandle, Handle handle, unsigned flags) {
  ENTER(kContext);
  if (flags != 0) return call.violate(ERROR_INVALID_VALUE, "unknown flags %#x", flags);
  const auto stream = call.stream(streamHandle);
  Operation operation;
  operation.after = recordedEvent(call, handle).mark;
  return call.failed() ? call.result : enqueue(stream, std::move(operation));
}

// The first query of unfinished work starts it, and always finds it unfinished.
STANDIN_EXPORT Result NAMED(cuEventQuery, hipEventQuery)(Handle handle) {
  ENTER(kContext);
  const Mark mark = recordedEvent(call, handle).mark;
  if (call.failed() || reached(mark)) return call.result;
  if (mark.stream->wanted < mark.position) {
    want(mark);
    return ERROR_NOT_READY;
  }
  // A caller that polls would otherwise keep the worker from a busy machine's cores.
  const bool done = state.workFinished.wait_for(call.lock, std::chrono::microseconds(100), [&] { return reached(mark); });
  return done ? call.context->fault : ERROR_NOT_READY;
}

STANDIN_EXPORT Result NAMED(cuEventSynchronize, hipEventSynchronize)(Handle handle) {
  ENTER(kContext);
  const Event event = recordedEvent(call, handle);
  if (call.failed()) return call.result;
  if (!(event.flags & kEventBlockingSync)) call.violate(SUCCESS, "CUDA would spin on a core for the whole wait");
  return waitFor(call, event.mark);
}

STANDIN_EXPORT Result NAMED(cuEventElapsedTime, hipEventElapsedTime)(float* milliseconds, Handle startHandle, Handle endHandle) {
  ENTER(kContext);
  const Event start = recordedEvent(call, startHandle), end = recordedEvent(call, endHandle);
  if (call.failed()) return call.result;
  if (!start.milliseconds || !end.milliseconds || ((start.flags | end.flags) & kEventDisableTiming)) {
    return call.violate(ERROR_INVALID_HANDLE, "an event has no time");
  }
  if (!reached(start.mark) || !reached(end.mark)) return call.violate(ERROR_NOT_READY, "an event is not done");
  *milliseconds = float(*end.milliseconds - *start.milliseconds);
  return SUCCESS;
}

}  // namespace sim
