// Each function takes more words than any real one does, and passes them all on.
// On the 64-bit ABIs of Linux, the callee never looks at those that were not given.
#include <atomic>
#include <cstdint>
#include <cstring>

#define EXPORT extern "C" __attribute__((visibility("default")))

using Word = uintptr_t;
using Function = Word (*)(Word, Word, Word, Word, Word, Word, Word, Word, Word, Word);

struct Entry {
  std::atomic<Function> target;
  std::atomic<int64_t> calls, failAt, code;
};

constexpr int kInResult = -1, kNone = -2, kLookups = 2, kMostFunctions = 128;

extern "C" {
__attribute__((visibility("default"))) Entry relay_entries[kMostFunctions];
__attribute__((visibility("default"))) std::atomic<int64_t> relay_handles;
}

static Word intercept(const char* name, Word found);

static Word relay(int index, const char* name, int status, int handles, const Word (&a)[10]) {
  Entry& entry = relay_entries[index];
  if (++entry.calls == entry.failAt) {
    if (status == kInResult) return static_cast<Word>(entry.code.load());
    *reinterpret_cast<int32_t*>(a[status]) = static_cast<int32_t>(entry.code);
    return 0;
  }
  Word result = entry.target.load()(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9]);
  if (index < kLookups && name[0] == 'v') return intercept(reinterpret_cast<const char*>(a[1]), result);
  if (status == kNone || (status == kInResult ? static_cast<int32_t>(result) == 0 : result != 0)) relay_handles += handles;
  return result;
}

#define FUNCTION(index, name, status, handles)                                                        \
  EXPORT Word name(Word a, Word b, Word c, Word d, Word e, Word f, Word g, Word h, Word i, Word j) { \
    return relay(index, #name, status, handles, {a, b, c, d, e, f, g, h, i, j});                      \
  }
#include "functions.h"
#undef FUNCTION

// Vulkan hands out its functions by name, so the relay answers with its own.
static Word intercept(const char* wanted, Word found) {
#define FUNCTION(index, name, status, handles)                        \
  if (found != 0 && strcmp(wanted, #name) == 0) {                     \
    relay_entries[index].target = reinterpret_cast<Function>(found); \
    return reinterpret_cast<Word>(&name);                             \
  }
#include "functions.h"
  return found;
}
