// The stand-in is one translation unit, which builds fastest.

#include "control.h"
#include "runtime.h"

namespace sim {

STANDIN_EXPORT void sim_register(const char* ptx, const standin::Kernel* kernel) {
  Lock lock(state.mutex);
  kernelsByPTX[ptx] = kernel;
}

STANDIN_EXPORT void sim_expect(const char* entry, const standin::Kernel* kernel) {
  Lock lock(state.mutex);
  expected.entry = entry;
  expected.kernel = kernel;
}

}  // namespace sim
