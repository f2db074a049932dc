// Runs a grid on one OS thread, one group at a time.
//
// A thread runs until it ends or must wait, and only a waiting thread keeps a
// fiber, so a kernel without barriers is a plain loop. The order is chosen to
// expose missing barriers: each warp runs as far ahead of the others as it can,
// and threads run backwards in every other group.

#include <dlfcn.h>
#include <link.h>
#include <setjmp.h>

#include <cstring>
#include <memory>
#include <vector>

#include "abi.h"
#include "executor_fiber.h"
#include "executor_signals.h"

namespace standin {
namespace {

constexpr int kMaxThreads = 1024;
constexpr int kNoThread = -1;
constexpr Size kDynamicSharedAlignment = 128;

struct Span {
  void* data;
  Size size;
};

// Returns the calling thread's thread-local block of the library that holds code.
Span threadLocalBlock(const void* code) {
  struct Search {
    link_map* library;
    Span block;
  } search = {};
  Dl_info symbol;
  dladdr1(code, &symbol, reinterpret_cast<void**>(&search.library), RTLD_DL_LINKMAP);
  dl_iterate_phdr(
      [](dl_phdr_info* info, Size, void* argument) {
        Search& search = *static_cast<Search*>(argument);
        if (info->dlpi_addr != search.library->l_addr) return 0;
        for (int i = 0; i < info->dlpi_phnum; i++) {
          if (info->dlpi_phdr[i].p_type == PT_TLS) search.block = {info->dlpi_tls_data, info->dlpi_phdr[i].p_memsz};
        }
        return 1;
      },
      &search);
  return search.block;
}

// Carrier is a fiber, with the storage of the thread that it carries.
struct Carrier : Fiber {
  using Fiber::Fiber;
  struct Stored {
    const void* key;
    std::unique_ptr<char[]> bytes;
  };
  std::vector<Stored> storage;
};

struct ThreadState {
  Dim3 index;
  Carrier* carrier;  // null until the thread starts, and once it ends
  Lanes mask;        // of the collective that it waits in
  void* operands;
  Resolve resolve;
};

// Sets of lanes. A lane that is alive and in neither other set waits at the barrier.
struct Warp {
  Lanes alive, ready, inCollective;
};

class Executor {
 public:
  void execute(const Launch& launch, Outcome& outcome);

  // These are called by the running thread.
  void carryThreads();
  void barrier() { suspend(); }
  void collective(Lanes mask, void* operands, Resolve resolve);
  void* storage(const void* key, Size size);
  [[noreturn]] void fail(Fault fault, const char* reason);

 private:
  void prepare(const Launch& launch);
  void startGroup();
  bool advanceGroup();
  bool releaseBarrier();
  void resolveCollectives(int warp);
  int nextThread();
  void select(int thread);
  void suspend();
  Carrier* idleCarrier();

  ExceptionCatcher catcher_;
  Region dynamicShared_{256 << 10};
  std::vector<std::unique_ptr<Carrier>> carriers_;
  std::vector<Carrier*> idle_;
  Carrier* running_ = nullptr;
  sigjmp_buf exit_;

  const Launch* launch_ = nullptr;
  Outcome* outcome_ = nullptr;
  Span staticShared_ = {};
  Thread view_ = {};
  ThreadState threads_[kMaxThreads];
  Warp warps_[kMaxThreads / kWarpSize];
  int threadCount_ = 0, warpCount_ = 0, warpSize_ = kWarpSize;
  int current_ = 0;    // the running thread
  int warpsDone_ = 0;  // those that have ended, or reached the barrier
  bool backwards_ = false;
};

thread_local Executor* active __attribute__((tls_model("initial-exec")));

void Executor::execute(const Launch& launch, Outcome& outcome) {
  outcome = {};
  outcome_ = &outcome;
  prepare(launch);
  if (sigsetjmp(exit_, 1) == 0) {
    failKernel = view_.fail;
    startGroup();
    select(nextThread());
    running_ = idleCarrier();
    running_->resume();
  }
  failKernel = nullptr;
  // The last carrier was abandoned. After a fault, so were those of waiting threads.
  if (outcome.fault == kNoFault) {
    running_->reset();
    idle_.push_back(running_);
    return;
  }
  idle_.clear();
  carriers_.clear();
}

void Executor::prepare(const Launch& launch) {
  launch_ = &launch;
  warpSize_ = launch.kernel->warpSize;
  const Dim3 size = launch.groupSize;
  threadCount_ = size.x * size.y * size.z;
  warpCount_ = (threadCount_ + warpSize_ - 1) / warpSize_;
  for (unsigned i = 0; i < unsigned(threadCount_); i++) {
    threads_[i] = {{i % size.x, i / size.x % size.y, i / size.x / size.y}, nullptr, 0, nullptr, nullptr};
  }
  view_ = {};
  view_.groupSize = size;
  view_.groups = launch.groups;
  // It ends at the guard, so that an overrun faults.
  const Size units = (launch.dynamicSharedSize + kDynamicSharedAlignment - 1) / kDynamicSharedAlignment;
  view_.dynamicShared = dynamicShared_.end() - units * kDynamicSharedAlignment;
  view_.barrier = [] { active->barrier(); };
  view_.collective = [](Lanes mask, void* operands, Resolve resolve) { active->collective(mask, operands, resolve); };
  view_.storage = [](const void* key, Size size) { return active->storage(key, size); };
  view_.fail = [](Fault fault, const char* reason) { active->fail(fault, reason); };
  backwards_ = false;
  launch.kernel->attach(&view_);  // The block is allocated on first use.
  staticShared_ = threadLocalBlock(reinterpret_cast<const void*>(launch.kernel->attach));
}

void Executor::startGroup() {
  memset(staticShared_.data, kPoison, staticShared_.size);
  memset(view_.dynamicShared, kPoison, launch_->dynamicSharedSize);
  launch_->kernel->attach(&view_);
  for (int warp = 0; warp < warpCount_; warp++) {
    const int lanes = threadCount_ - warp * warpSize_;
    const Lanes all = ~0ull >> (kMaxWarpSize - (lanes < warpSize_ ? lanes : warpSize_));
    warps_[warp] = {all, all, 0};
  }
  warpsDone_ = 0;
  backwards_ = !backwards_;
}

bool Executor::advanceGroup() {
  Dim3& group = view_.group;
  if (++group.x < view_.groups.x) return true;
  group.x = 0;
  if (++group.y < view_.groups.y) return true;
  group.y = 0;
  return ++group.z < view_.groups.z;
}

// Every thread has ended or waits at the barrier. Reports whether any waits.
bool Executor::releaseBarrier() {
  Lanes waiting = 0;
  for (int warp = 0; warp < warpCount_; warp++) waiting |= warps_[warp].ready = warps_[warp].alive;
  warpsDone_ = 0;
  return waiting != 0;
}

// No lane of the warp can run. Carries out each collective that all of its lanes have reached.
void Executor::resolveCollectives(int index) {
  Warp& warp = warps_[index];
  const ThreadState* lanes = &threads_[index * warpSize_];
  for (Lanes unseen = warp.inCollective; unseen != 0;) {
    const ThreadState& first = lanes[__builtin_ctzll(unseen)];
    void* operands[kMaxWarpSize] = {};
    Lanes arrived = 0;
    for (Lanes rest = unseen; rest != 0; rest &= rest - 1) {
      const int lane = __builtin_ctzll(rest);
      if (lanes[lane].mask != first.mask || lanes[lane].resolve != first.resolve) continue;
      arrived |= 1ull << lane;
      operands[lane] = lanes[lane].operands;
    }
    unseen &= ~arrived;
    if (arrived != (first.mask & warp.alive)) continue;
    first.resolve(operands);
    warp.inCollective &= ~arrived;
    warp.ready |= arrived;
  }
  if (warp.ready == 0) {
    select(index * warpSize_ + __builtin_ctzll(warp.inCollective));
    fail(kDeadlock, "a deadlock: a warp operation waits for lanes that wait elsewhere");
  }
}

int Executor::nextThread() {
  for (;;) {
    if (warpsDone_ == warpCount_ && !releaseBarrier()) {
      if (!advanceGroup()) return kNoThread;
      startGroup();
    }
    const int index = backwards_ ? warpCount_ - 1 - warpsDone_ : warpsDone_;
    Warp& warp = warps_[index];
    if (warp.ready == 0 && warp.inCollective != 0) resolveCollectives(index);
    if (warp.ready == 0) {
      warpsDone_++;
      continue;
    }
    const int lane = backwards_ ? kMaxWarpSize - 1 - __builtin_clzll(warp.ready) : __builtin_ctzll(warp.ready);
    warp.ready &= ~(1ull << lane);
    return index * warpSize_ + lane;
  }
}

void Executor::select(int thread) {
  current_ = thread;
  view_.index = threads_[thread].index;
  view_.lane = thread % warpSize_;
}

Carrier* Executor::idleCarrier() {
  if (idle_.empty()) {
    carriers_.push_back(std::make_unique<Carrier>([] { active->carryThreads(); }, int(carriers_.size())));
    return carriers_.back().get();
  }
  Carrier* carrier = idle_.back();
  idle_.pop_back();
  return carrier;
}

// The body of every fiber. Each round starts the selected thread.
void Executor::carryThreads() {
  for (Carrier* const self = running_;;) {
    const int thread = current_;
    threads_[thread].carrier = self;
    launch_->kernel->run(launch_->params);
    threads_[thread].carrier = nullptr;
    self->storage.clear();
    warps_[thread / warpSize_].alive &= ~(1ull << thread % warpSize_);

    const int next = nextThread();
    if (next == kNoThread) siglongjmp(exit_, 1);
    select(next);
    if (threads_[next].carrier != nullptr) {
      idle_.push_back(self);
      running_ = threads_[next].carrier;
      self->switchTo(running_);
    }
  }
}

void Executor::suspend() {
  Carrier* const self = running_;
  select(nextThread());
  Carrier* const next = threads_[current_].carrier;
  if (next == self) return;
  running_ = next != nullptr ? next : idleCarrier();
  self->switchTo(running_);
}

void Executor::collective(Lanes mask, void* operands, Resolve resolve) {
  const Lanes lane = 1ull << view_.lane;
  if ((mask & lane) == 0) fail(kIllegalInstruction, "a warp operation whose mask leaves out its caller");
  ThreadState& thread = threads_[current_];
  thread.mask = mask;
  thread.operands = operands;
  thread.resolve = resolve;
  warps_[current_ / warpSize_].inCollective |= lane;
  suspend();
}

void* Executor::storage(const void* key, Size size) {
  for (const Carrier::Stored& stored : running_->storage) {
    if (stored.key == key) return stored.bytes.get();
  }
  running_->storage.push_back({key, std::make_unique<char[]>(size)});
  return running_->storage.back().bytes.get();
}

void Executor::fail(Fault fault, const char* reason) {
  outcome_->fault = fault;
  snprintf(outcome_->reason, sizeof outcome_->reason, "thread (%u,%u,%u) of group (%u,%u,%u): %s", view_.index.x,
           view_.index.y, view_.index.z, view_.group.x, view_.group.y, view_.group.z, reason);
  siglongjmp(exit_, 1);
}

}  // namespace

STANDIN_EXPORT void standin_execute(const Launch* launch, Outcome* outcome) {
  // The owner is a pointer, because initial-exec leaves room for only a few thread-local bytes.
  thread_local const std::unique_ptr<Executor> owner = std::make_unique<Executor>();
  active = owner.get();
  active->execute(*launch, *outcome);
}

}  // namespace standin
