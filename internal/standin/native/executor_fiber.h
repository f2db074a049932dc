// Fibers: stacks that one OS thread switches between without a system call.
#pragma once

#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "abi.h"

namespace standin {

// Region is memory between two stretches that fault when touched.
class Region {
 public:
  explicit Region(Size size) : size_(size) {
    mapping_ = static_cast<char*>(
        mmap(nullptr, size + 2 * kGuard, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
    if (mapping_ == MAP_FAILED || mprotect(begin(), size, PROT_READ | PROT_WRITE) != 0) {
      perror("stand-in: mapping memory for the executor");
      abort();
    }
  }
  Region(const Region&) = delete;
  ~Region() { munmap(mapping_, size_ + 2 * kGuard); }

  char* begin() const { return mapping_ + kGuard; }
  char* end() const { return begin() + size_; }
  Size size() const { return size_; }

 private:
  static constexpr Size kGuard = 64 << 10;
  char* mapping_;
  Size size_;
};

// Fiber is entered through setcontext once. After that it uses the compiler's
// own jumps, which leave the signal mask alone and so cost nanoseconds.
class Fiber {
 public:
  Fiber(void (*body)(), int ordinal) : body_(body), ordinal_(ordinal) {}

  // Continues this fiber, and abandons the caller's.
  [[noreturn]] __attribute__((noinline)) void resume() {
    if (started_) __builtin_longjmp(registers_, 1);
    started_ = true;
    ucontext_t start;
    getcontext(&start);
    start.uc_link = nullptr;
    start.uc_stack.ss_sp = stack_.begin();
    // Stacks that all ended on a page boundary would compete for the same cache sets.
    start.uc_stack.ss_size = stack_.size() - ordinal_ % 64 * 320;
    makecontext(&start, body_, 0);
    setcontext(&start);
    abort();
  }

  // Suspends this fiber, which is running, until another resumes it.
  __attribute__((noinline)) void switchTo(Fiber* next) {
    if (__builtin_setjmp(registers_) == 0) next->resume();
  }

  // Makes the next resume start the body afresh.
  void reset() { started_ = false; }

 private:
  // A GPU thread has at most 512 KB of local memory.
  Region stack_{768 << 10};
  void* registers_[5];
  void (*body_)();
  int ordinal_;
  bool started_ = false;
};

}  // namespace standin
