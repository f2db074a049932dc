// Turns a processor exception in a kernel into a fault of the launch.
#pragma once

#include <signal.h>

#include <cstdio>

#include "abi.h"
#include "executor_fiber.h"

namespace standin {

// Set while a kernel runs. The model avoids a lookup that could allocate in a handler.
static thread_local void (*failKernel)(Fault, const char*) __attribute__((tls_model("initial-exec")));

constexpr int kExceptions[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};
static struct sigaction previousActions[NSIG];

static void onException(int number, siginfo_t* info, void* context) {
  if (failKernel != nullptr) {
    if (number == SIGFPE) failKernel(kTrap, "an integer division by zero, or one that overflowed");
    if (number == SIGILL) failKernel(kIllegalInstruction, "an illegal instruction");
    char reason[64];
    snprintf(reason, sizeof reason, "an access out of bounds at %p", info->si_addr);
    failKernel(kIllegalAddress, reason);
  }
  // Go relies on these signals, for nil pointers among other things.
  const struct sigaction& previous = previousActions[number];
  if (previous.sa_flags & SA_SIGINFO) {
    previous.sa_sigaction(number, info, context);
  } else {
    sigaction(number, &previous, nullptr);  // The instruction faults again on return.
  }
}

static bool installHandlers() {
  struct sigaction action = {};
  action.sa_sigaction = onException;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
  sigfillset(&action.sa_mask);
  for (int number : kExceptions) {
    sigaction(number, nullptr, &previousActions[number]);
    sigaction(number, &action, nullptr);
  }
  return true;
}

// ExceptionCatcher prepares its thread to survive exceptions, a stack overflow
// included, and to receive none of the signals that are meant for Go.
class ExceptionCatcher {
 public:
  ExceptionCatcher() {
    [[maybe_unused]] static const bool installed = installHandlers();
    stack_t stack = {stack_.begin(), 0, stack_.size()};
    sigaltstack(&stack, nullptr);
    sigset_t blocked;
    sigfillset(&blocked);
    for (int number : kExceptions) sigdelset(&blocked, number);
    pthread_sigmask(SIG_SETMASK, &blocked, nullptr);
  }
  ~ExceptionCatcher() {
    stack_t none = {nullptr, SS_DISABLE, 0};
    sigaltstack(&none, nullptr);
  }

 private:
  Region stack_{128 << 10};
};

}  // namespace standin
