// A stand-in for hiprtc, which leaves the compiling to Go.
#pragma once

#include <utility>

#include "state.h"

namespace sim {

enum CompilerResult : int { kCompiled = 0, kInvalidInput = 3, kInvalidProgram = 4, kCompileError = 6 };

struct Program {
  std::string source, code, log;
};

using Store = void (*)(std::string* to, const char* bytes, size_t size);
// Compile stores the code or the log. The options are one to a line.
using Compile = uintptr_t (*)(const char* source, const char* options, Store store, std::string* code, std::string* log);

inline Compile compile;

STANDIN_EXPORT void sim_set_compiler(Compile function) { compile = function; }

inline auto& programs = *new std::map<Handle, Program>;

#define ENTER_PROGRAM(handle)                                                             \
  ENTER(kNothing);                                                                        \
  if (programs.count(handle) == 0) return call.violate(Result(kInvalidProgram), "%#zx is not a live program", handle); \
  Program& program = programs[handle]

STANDIN_EXPORT const char* hiprtcGetErrorString(int result) {
  return result == kCompileError ? "HIPRTC_ERROR_COMPILATION" : "HIPRTC_ERROR_INTERNAL_ERROR";
}

STANDIN_EXPORT int hiprtcVersion(int* major, int* minor) {
  ENTER(kNothing);
  *major = 9;
  *minor = 0;
  return kCompiled;
}

STANDIN_EXPORT int hiprtcCreateProgram(Handle* handle, const char* source, const char* name, int headers, void*, void*) {
  ENTER(kNothing);
  if (name == nullptr || *name == 0 || headers != 0) return call.violate(Result(kInvalidInput), "it needs a name, and no headers");
  programs[*handle = state.newHandle()].source = source;
  return kCompiled;
}

STANDIN_EXPORT int hiprtcDestroyProgram(const Handle* handle) {
  ENTER_PROGRAM(*handle);
  programs.erase(*handle);
  return kCompiled;
}

STANDIN_EXPORT int hiprtcCompileProgram(Handle handle, int count, const char* const* options) {
  ENTER_PROGRAM(handle);
  call.lock.unlock();
  std::string lines;
  for (int i = 0; i < count; i++) lines += std::string(options[i]) + "\n";
  const Store store = [](std::string* to, const char* bytes, size_t size) { to->assign(bytes, size); };
  compile(program.source.c_str(), lines.c_str(), store, &program.code, &program.log);
  return program.code.empty() ? kCompileError : kCompiled;
}

// As in hiprtc, neither the log nor its size includes a NUL.
#define GETTERS(what, member)                                           \
  STANDIN_EXPORT int hiprtcGet##what##Size(Handle handle, size_t* size) { \
    ENTER_PROGRAM(handle);                                              \
    *size = program.member.size();                                      \
    return kCompiled;                                                   \
  }                                                                     \
  STANDIN_EXPORT int hiprtcGet##what(Handle handle, char* to) {         \
    ENTER_PROGRAM(handle);                                              \
    program.member.copy(to, program.member.size());                     \
    return kCompiled;                                                   \
  }
GETTERS(ProgramLog, log)
GETTERS(Code, code)

STANDIN_EXPORT size_t sim_live_programs() {
  Lock lock(state.mutex);
  return programs.size();
}

}  // namespace sim
