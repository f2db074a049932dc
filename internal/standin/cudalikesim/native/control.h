// The functions through which Go sets a stand-in up and inspects it.
#pragma once

#include "graph.h"
#include "launch.h"
#include "startup.h"
#include "stream.h"

namespace sim {

STANDIN_EXPORT void sim_start(const Config* config) {
  Lock lock(state.mutex);
  state.config = *config;
  for (int ordinal = 0; ordinal < config->devices; ordinal++) {
    Context& context = state.contexts.emplace_back();
    context.ordinal = ordinal;
    context.defaultStream = std::make_shared<Stream>();
    context.defaultStream->context = &context;
  }
  state.worker = std::thread(work);
}

// Discards queued work and returns memory to the system. Pinned memory stays,
// because Go may still hold a slice of it.
STANDIN_EXPORT void sim_stop() {
  Lock lock(state.mutex);
  if (state.closed) return;
  state.closed = true;
  state.paused = false;
  state.workWanted.notify_one();
  lock.unlock();
  state.worker.join();
  lock.lock();
  for (const auto& [address, allocation] : state.allocations) {
    if (!allocation.onHost) retire(allocation);
  }
  trimQuarantine(0);
}

STANDIN_EXPORT void sim_inject(const char* function, int64_t nth, Result code) {
  Lock lock(state.mutex);
  state.injections.push_back({function, nth, code});
}

STANDIN_EXPORT void sim_disarm() {
  Lock lock(state.mutex);
  state.injections.clear();
}

STANDIN_EXPORT void sim_pause(int paused) {
  Lock lock(state.mutex);
  state.paused = paused && !state.closed;
  state.workWanted.notify_one();
}

STANDIN_EXPORT int64_t sim_calls(const char* function) {
  Lock lock(state.mutex);
  return state.calls[function];
}

struct Live {
  int64_t contexts, allocations, hostAllocations, streams, events, modules, graphs, bytes;
};

STANDIN_EXPORT void sim_live(Live* live) {
  Lock lock(state.mutex);
  *live = {};
  for (const Context& context : state.contexts) {
    live->contexts += context.references;
    live->bytes += context.memoryInUse;
  }
  for (const auto& [address, allocation] : state.allocations) {
    (allocation.onHost ? live->hostAllocations : live->allocations)++;
  }
  live->streams = state.streams.size();
  live->events = state.events.size();
  live->graphs = state.graphs.size();
  live->modules = state.modules.size();
}

// Moves the oldest violation into text, and returns its length, or 0 if there is none.
STANDIN_EXPORT size_t sim_take_violation(char* text, size_t capacity) {
  Lock lock(state.mutex);
  if (state.violations.empty()) return 0;
  const size_t length = state.violations.front().copy(text, capacity);
  state.violations.pop_front();
  return length;
}

}  // namespace sim
