// The C face of the stand-in. It takes each call with the prototype that Apple's
// headers give it, so that the compiler decides where the arguments are, and hands
// them to Go as a list of words.

#include <pthread.h>
#include <semaphore.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "abi.h"

using Word = unsigned long;

namespace {

struct Config {
  Word sim;
  Word (*handle)(Word sim, Word thread, const char* name, const Word* args);
  standin::Execute execute;
} config;

template <class... Args>
Word forward(const char* name, Args... args) {
  const Word words[8] = {Word(args)...};
  return config.handle(config.sim, Word(pthread_self()), name, words);
}

struct Selector {
  void* method;  // objc_msgSend jumps to it
  const char* name;
};

struct MTLSize {
  Word width, height, depth;
};

struct NSRange {
  Word location, length;
};

Word takeWords(Word self, Selector* s, Word a, Word b, Word c, Word d, Word e) { return forward(s->name, self, a, b, c, d, e); }

void takeSizes(Word self, Selector* s, MTLSize a, MTLSize b) {
  forward(s->name, self, a.width, a.height, a.depth, b.width, b.height, b.depth);
}

void takeRange(Word self, Selector* s, Word buffer, NSRange range, unsigned char value) {
  forward(s->name, self, buffer, range.location, range.length, value);
}

double giveSeconds(Word self, Selector* s) { return 1e-9 * forward(s->name, self); }

pthread_mutex_t selectorsLock = PTHREAD_MUTEX_INITIALIZER;
Selector selectors[256];

// The executor needs a thread that is not Go's.
pthread_t gpu;
sem_t started, finished;
const standin::Launch* launch;
standin::Outcome* outcome;

void* runLaunches(void*) {
  for (;;) {
    while (sem_wait(&started) != 0) {}
    if (launch == nullptr) return nullptr;
    config.execute(launch, outcome);
    sem_post(&finished);
  }
}

constexpr Word kGuard = 1 << 20;

Word pagesFor(Word size) { return (size + getpagesize() - 1) & -Word(getpagesize()); }

// A buffer ends as near to its guard as an alignment of 16 allows.
Word offsetOf(Word size) { return kGuard + ((pagesFor(size) - size) & -16ul); }

}  // namespace

#if defined(__x86_64__)
asm(".text\n.globl objc_msgSend\n.type objc_msgSend, @function\nobjc_msgSend: jmp *(%rsi)");
#else
asm(".text\n.globl objc_msgSend\n.type objc_msgSend, %function\nobjc_msgSend: ldr x16, [x1]\nbr x16");
#endif

STANDIN_EXPORT Selector* sel_registerName(const char* name) {
  pthread_mutex_lock(&selectorsLock);
  Selector* s = selectors;
  while (s->name != nullptr && strcmp(s->name, name) != 0) s++;
  if (s->name == nullptr) {
    *s = {(void*)takeWords, strdup(name)};
    if (strcmp(name, "dispatchThreadgroups:threadsPerThreadgroup:") == 0) s->method = (void*)takeSizes;
    if (strcmp(name, "fillBuffer:range:value:") == 0) s->method = (void*)takeRange;
    if (strcmp(name, "GPUEndTime") == 0) s->method = (void*)giveSeconds;
  }
  pthread_mutex_unlock(&selectorsLock);
  return s;
}

STANDIN_EXPORT Word objc_getClass(const char* name) { return forward(__func__, name); }
STANDIN_EXPORT Word objc_autoreleasePoolPush() { return forward(__func__); }
STANDIN_EXPORT void objc_autoreleasePoolPop(Word pool) { forward(__func__, pool); }
STANDIN_EXPORT Word MTLCopyAllDevices() { return forward(__func__); }
STANDIN_EXPORT Word MTLCreateSystemDefaultDevice() { return forward(__func__); }
STANDIN_EXPORT void dispatch_release(Word object) { forward(__func__, object); }
STANDIN_EXPORT Word dispatch_data_create(const void* bytes, Word size, Word queue, Word destructor) {
  return forward(__func__, bytes, size, queue, destructor);
}

STANDIN_EXPORT void metalsim_start(const Config* given) {
  config = *given;
  sem_init(&started, 0, 0);
  sem_init(&finished, 0, 0);
  pthread_create(&gpu, nullptr, runLaunches, nullptr);
}

STANDIN_EXPORT void metalsim_stop() {
  launch = nullptr;
  sem_post(&started);
  pthread_join(gpu, nullptr);
}

// Runs a kernel, for one caller at a time. Returns why it failed, or null.
STANDIN_EXPORT const char* metalsim_run(const standin::Kernel* kernel, const standin::Dim3* sizes, const void* params) {
  static standin::Outcome result;
  const standin::Launch run = {kernel, sizes[0], sizes[1], 0, params};
  launch = &run;
  outcome = &result;
  sem_post(&started);
  while (sem_wait(&finished) != 0) {}
  return result.fault == standin::kNoFault ? nullptr : result.reason;
}

STANDIN_EXPORT char* metalsim_map(Word size) {
  char* mapping = (char*)mmap(nullptr, pagesFor(size) + 2 * kGuard, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) return nullptr;
  if (mprotect(mapping + kGuard, pagesFor(size), PROT_READ | PROT_WRITE) != 0) {
    munmap(mapping, pagesFor(size) + 2 * kGuard);
    return nullptr;
  }
  memset(mapping + kGuard, standin::kPoison, pagesFor(size));
  return mapping + offsetOf(size);
}

STANDIN_EXPORT void metalsim_unmap(char* address, Word size) { munmap(address - offsetOf(size), pagesFor(size) + 2 * kGuard); }
