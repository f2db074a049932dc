// The stand-in's objects, and the checks that every entry point starts with.
// One lock guards everything; the worker drops it while an operation runs.
#pragma once

#include <condition_variable>
#include <cstdarg>
#include <cstdio>
#include <cstring>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "abi.h"
#include "api.h"

namespace sim {

// Config is filled in by Go.
struct Config {
  int64_t devices, computeCapability, driverVersion, memory, integrated;
  int64_t waveSize;
  standin::Execute execute;
};

struct Context;

struct Object {
  Context* context;
  int queuedUses = 0;
};

struct Allocation : Object {
  bool onHost;
  Address address;
  size_t size;
  Address mapping;  // with a guard at each end
  size_t mappingSize;
};

struct Module : Object {
  const standin::Kernel* kernel;
  std::string entry;
  size_t paramsSize = 0, staticShared = 0, maxDynamicShared = 0, maxThreads = kMaxThreads;
};

struct Stream;

// Mark is the point in a stream after its first `position` operations.
struct Mark {
  std::shared_ptr<Stream> stream;
  uint64_t position = 0;
};

struct Operation {
  std::function<standin::Outcome()> run;  // may be empty
  std::vector<Object*> uses;
  Mark after;           // of another stream, or empty
  uint64_t serial = 0;  // orders operations across streams
};

struct Graph : Object {
  std::vector<Operation> operations;
  bool executable = false;
};

struct Stream : Object {
  std::unique_ptr<Graph> capture;  // takes the operations while it is set
  std::deque<Operation> queue;
  uint64_t queued = 0, finished = 0;
  uint64_t wanted = 0;  // how far the host has asked for
};

struct Event : Object {
  unsigned flags;
  Mark mark;
  std::shared_ptr<double> milliseconds;
};

struct Context {
  int ordinal;
  int references = 0;
  Result fault = SUCCESS;  // never cleared
  size_t memoryInUse = 0;
  std::shared_ptr<Stream> defaultStream;
};

struct Injection {
  std::string function;
  int64_t callsLeft;
  Result code;
};

struct State {
  std::mutex mutex;
  std::condition_variable workWanted, workFinished;
  std::thread worker;
  Config config = {};
  bool initialized = false, closed = false, paused = false;

  std::deque<Context> contexts;
  std::map<Address, Allocation> allocations;
  std::deque<Allocation> quarantine;
  std::map<Handle, std::shared_ptr<Stream>> streams;
  std::vector<std::shared_ptr<Stream>> busyStreams;
  std::map<Handle, Event> events;
  std::map<Handle, Module> modules;
  std::map<Handle, Graph> graphs;
  Handle lastHandle = 0x1000;
  uint64_t lastSerial = 0;

  std::map<std::string, int64_t, std::less<>> calls;
  std::vector<Injection> injections;
  std::deque<std::string> violations;

  // Handles are never reused, so a stale one is always noticed.
  Handle newHandle() { return lastHandle += 16; }
};

// It is never destroyed, because the worker may outlive the process's exit handlers.
inline State& state = *new State;

// CUDA keeps a stack of contexts for each thread, and HIP a current device and the last error.
inline thread_local std::vector<Context*> contextStack;
inline thread_local int currentDevice = 0;
inline thread_local Result lastError = SUCCESS;

using Lock = std::unique_lock<std::mutex>;

// Counts a call, and returns the failure that was injected for it, if any.
inline Result countCall(std::string_view function) {
  auto count = state.calls.find(function);
  if (count == state.calls.end()) count = state.calls.emplace(function, 0).first;
  count->second++;
  Result result = SUCCESS;
  for (Injection& injection : state.injections) {
    if (injection.function == function && --injection.callsLeft == 0) result = injection.code;
  }
  return result;
}

enum Needs { kNothing, kInit, kContext };

// Call holds the lock for one entry point. Its first error stays in `result`.
struct Call {
  Lock lock{state.mutex};
  const char* function;
  Context* context = nullptr;
  Result result;

  Call(const char* name, Needs needs) : function(name), result(countCall(name)) {
    if (failed() || needs == kNothing) return;
    if (state.closed) {
      result = ERROR_DEINITIALIZED;
    } else if (!state.initialized) {
      violate(ERROR_NOT_INITIALIZED, "the library has not been initialised");
    } else if (needs == kContext) {
      enterContext();
    }
  }

  ~Call() {
    if (failed()) lastError = result;
  }

  bool failed() const { return result != SUCCESS; }

  // Records a breach of the rules. With SUCCESS, it is one that CUDA lets pass.
  __attribute__((format(printf, 3, 4))) Result violate(Result code, const char* format, ...) {
    if (failed()) return result;
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    state.violations.push_back(std::string(function) + ": " + text);
    return result = code;
  }

  // Returns the current context's object, or null once the call has failed.
  template <class T>
  T* find(std::map<Handle, T>& objects, Handle handle, const char* kind) {
    if (failed()) return nullptr;
    const auto found = objects.find(handle);
    if (found == objects.end()) {
      violate(ERROR_INVALID_HANDLE, "%#zx is not a live %s", handle, kind);
    } else if (contextOf(found->second) != context) {
      violate(ERROR_INVALID_HANDLE, "%s %#zx belongs to another context", kind, handle);
    }
    return failed() ? nullptr : &found->second;
  }

  std::shared_ptr<Stream> stream(Handle handle) {
    if (!failed() && handle <= kLegacyStream) return context->defaultStream;
    const auto* found = find(state.streams, handle, "stream");
    return found != nullptr ? *found : nullptr;
  }

  Context* device(int ordinal) {
    if (ordinal < 0 || ordinal >= state.config.devices) violate(ERROR_INVALID_DEVICE, "there is no device %d", ordinal);
    return failed() ? nullptr : &state.contexts[ordinal];
  }

 private:
  static Context* contextOf(const Object& object) { return object.context; }
  static Context* contextOf(const std::shared_ptr<Stream>& stream) { return stream->context; }

  void enterContext() {
    if (kIsHIP) {
      context = &state.contexts[currentDevice];
      result = context->fault;
    } else if (contextStack.empty()) {
      violate(ERROR_INVALID_CONTEXT, "no context is current on this thread");
    } else if (context = contextStack.back(); context->references == 0) {
      violate(ERROR_CONTEXT_IS_DESTROYED, "the current context has been released");
    } else {
      result = context->fault;
    }
  }
};

// ENTER starts an entry point, and returns early if the call may not proceed.
#define ENTER(needs)         \
  Call call(__func__, needs); \
  if (call.failed()) return call.result

template <class Map, class Predicate>
int eraseIf(Map& objects, Predicate matches) {
  int erased = 0;
  for (auto it = objects.begin(); it != objects.end();) {
    if (matches(it->second)) {
      it = objects.erase(it);
      erased++;
    } else {
      ++it;
    }
  }
  return erased;
}

}  // namespace sim
