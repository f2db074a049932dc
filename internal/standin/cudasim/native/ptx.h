// Reads from PTX what a driver checks a launch against. The instructions are not
// read: the kernel runs as its CUDA C, compiled for the host.
#pragma once

#include <cctype>

#include "memory.h"

namespace sim {

struct PTXHeader {
  int version = 0;  // major*10 + minor
  int target = 0;   // a compute capability
  bool targetIsExact = false;
};

// Words splits PTX into directives, names, numbers and single punctuation marks.
class Words {
 public:
  explicit Words(const char* text) : rest_(text) {}

  // Returns the next word, which is empty at the end.
  std::string next() {
    for (rest_ += strspn(rest_, " \t\r\n"); rest_[0] == '/' && rest_[1] == '/'; rest_ += strspn(rest_, " \t\r\n")) {
      rest_ += strcspn(rest_, "\n");
    }
    const char* start = rest_;
    while (*rest_ != 0 && (isalnum(static_cast<unsigned char>(*rest_)) || strchr("._$%", *rest_))) rest_++;
    if (rest_ == start && *rest_ != 0) rest_++;
    return {start, rest_};
  }

  bool accept(const char* word) {
    Words ahead = *this;
    if (ahead.next() != word) return false;
    *this = ahead;
    return true;
  }

  size_t number() { return strtoul(next().c_str(), nullptr, 10); }

 private:
  const char* rest_;
};

struct Variable {
  size_t size, alignment;
};

// Reads "[.align N] .type name[count]".
inline Variable readVariable(Words& words) {
  const size_t alignment = words.accept(".align") ? words.number() : 0;
  const std::string type = words.next();
  const size_t element = type.size() > 2 ? strtoul(type.c_str() + 2, nullptr, 10) / 8 : 0;
  words.next();
  const size_t count = words.accept("[") ? words.number() : 1;
  return {element * count, std::max({alignment, element, size_t(1)})};
}

inline void readEntry(Words& words, Module& module) {
  module.entry = words.next();
  for (std::string word; !(word = words.next()).empty() && word != "{";) {
    if (word == ".param") {
      const Variable param = readVariable(words);
      const size_t offset = roundUp(module.paramsSize, param.alignment);
      module.paramsSize = offset + param.size;
    } else if (word == ".maxntid" || word == ".reqntid") {
      for (module.maxThreads = words.number(); words.accept(",");) module.maxThreads *= words.number();
    }
  }
}

inline PTXHeader readPTX(const char* text, Module& module) {
  PTXHeader header;
  Words words(text);
  for (std::string word; !(word = words.next()).empty();) {
    if (word == ".version") {
      int major = 0, minor = 0;
      sscanf(words.next().c_str(), "%d.%d", &major, &minor);
      header.version = major * 10 + minor;
    } else if (word == ".target") {
      char suffix = 0;
      sscanf(words.next().c_str(), "sm_%d%c", &header.target, &suffix);
      header.targetIsExact = suffix == 'a';
    } else if (word == ".entry") {
      readEntry(words, module);
    } else if (word == ".shared") {
      const Variable shared = readVariable(words);  // An extern array has no size.
      if (shared.size > 0) module.staticShared = roundUp(module.staticShared, shared.alignment) + shared.size;
    }
  }
  return header;
}

}  // namespace sim
