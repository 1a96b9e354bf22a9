#pragma once

#include <dlfcn.h>

#include <stdexcept>
#include <string>

namespace burnin {

/// A library loaded at run time. It is never unloaded, since its threads may outlive any owner.
/// Errors are std::runtime_error, in the loader's words.
class SharedLibrary {
 public:
  explicit SharedLibrary(const std::string& name) : handle_(orThrow(dlopen(name.c_str(), RTLD_NOW))) {}

  template <typename Function>
  Function* function(const char* name) const {
    return reinterpret_cast<Function*>(orThrow(dlsym(handle_, name)));
  }

  /// Null if the library has no such function.
  template <typename Function>
  Function* find(const char* name) const {
    return reinterpret_cast<Function*>(dlsym(handle_, name));
  }

 private:
  static void* orThrow(void* result) {
    if (result != nullptr) return result;
    const char* error = dlerror();
    throw std::runtime_error(error != nullptr ? error : "a symbol is null");
  }

  void* handle_;
};

}  // namespace burnin
