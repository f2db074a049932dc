// Runs queued work as late as CUDA allows: only once the host has asked for it,
// or for something that waits on it. A missing wait therefore reads stale data
// every time, where a GPU would usually hide the mistake.
#pragma once

#include <algorithm>

#include "state.h"

namespace sim {

inline bool reached(const Mark& mark) { return mark.stream == nullptr || mark.stream->finished >= mark.position; }

inline Mark endOf(const std::shared_ptr<Stream>& stream) { return {stream, stream->queued}; }

inline Result enqueue(const std::shared_ptr<Stream>& stream, Operation operation) {
  if (stream->capture) {
    stream->capture->operations.push_back(std::move(operation));
    return SUCCESS;
  }
  for (Object* used : operation.uses) used->queuedUses++;
  operation.serial = ++state.lastSerial;
  if (stream->queue.empty()) state.busyStreams.push_back(stream);
  stream->queue.push_back(std::move(operation));
  stream->queued++;
  return SUCCESS;
}

inline void want(const Mark& mark) {
  if (reached(mark) || mark.stream->wanted >= mark.position) return;
  mark.stream->wanted = mark.position;
  state.workWanted.notify_one();
}

inline Result waitFor(Call& call, Mark mark) {
  want(mark);
  state.workFinished.wait(call.lock, [&] { return reached(mark); });
  return mark.stream != nullptr ? mark.stream->context->fault : SUCCESS;
}

inline Result drain(Call& call, Context* context) {
  std::vector<Mark> ends;
  for (const auto& stream : state.busyStreams) {
    if (stream->context == context) ends.push_back(endOf(stream));
  }
  for (const Mark& end : ends) want(end);
  for (const Mark& end : ends) waitFor(call, end);
  return context->fault;
}

// Reports the release of something that queued work uses, and lets that work finish.
inline void requireUnused(Call& call, const Object& object, const char* kind) {
  if (object.queuedUses == 0) return;
  call.violate(SUCCESS, "queued work still uses the %s", kind);
  while (object.queuedUses > 0) drain(call, object.context);
}

// Returns the stream to advance. Of several it takes the one whose operation was
// queued last, which is the order that the host is least likely to expect.
inline std::shared_ptr<Stream> nextStream() {
  std::shared_ptr<Stream> best;
  for (bool wantedMore = true; wantedMore;) {
    wantedMore = false;
    for (const auto& stream : state.busyStreams) {
      if (stream->wanted <= stream->finished && !state.closed) continue;
      const Operation& head = stream->queue.front();
      if (!reached(head.after)) {
        wantedMore |= head.after.stream->wanted < head.after.position;
        want(head.after);
      } else if (best == nullptr || head.serial > best->queue.front().serial) {
        best = stream;
      }
    }
  }
  return best;
}

inline void advance(Lock& lock, const std::shared_ptr<Stream>& stream) {
  const Operation& operation = stream->queue.front();  // A deque keeps it in place as others arrive.
  if (operation.run && stream->context->fault == SUCCESS && !state.closed) {
    lock.unlock();
    const standin::Outcome outcome = operation.run();
    lock.lock();
    stream->context->fault = Result(outcome.fault);
    if (outcome.reason[0] != 0) state.violations.push_back(std::string("kernel: ") + outcome.reason);
  }
  for (Object* used : operation.uses) used->queuedUses--;
  stream->queue.pop_front();
  stream->finished++;
  auto& busy = state.busyStreams;
  if (stream->queue.empty()) busy.erase(std::find(busy.begin(), busy.end(), stream));
  state.workFinished.notify_all();
}

inline void work() {
  Lock lock(state.mutex);
  for (;;) {
    if (const auto stream = state.paused ? nullptr : nextStream()) {
      advance(lock, stream);
    } else if (state.closed) {
      return;
    } else {
      state.workWanted.wait(lock);
    }
  }
}

}  // namespace sim
