#pragma once

#include <string>
#include <type_traits>

#include "machine/gpu/nvml_abi.hpp"
#include "machine/system/shared_library.hpp"

namespace burnin {

/// NVML, loaded at run time and initialised for as long as this lives. Any call may hang with the driver.
class Nvml {
 public:
  /// Throws std::runtime_error.
  Nvml();
  ~Nvml();
  Nvml(const Nvml&) = delete;
  Nvml& operator=(const Nvml&) = delete;

  /// FunctionNotFound where the driver is too old to have it.
  template <typename... Parameters>
  nvml::Status call(nvml::Function<Parameters...> function,
                    std::type_identity_t<Parameters>... arguments) const {
    auto* const address = library_.find<nvml::Status(Parameters...)>(function.name);
    return address != nullptr ? address(arguments...) : nvml::Status::FunctionNotFound;
  }

  /// The same, but throws std::runtime_error unless it succeeds.
  template <typename... Parameters>
  void require(nvml::Function<Parameters...> function, std::type_identity_t<Parameters>... arguments) const {
    check(function.name, call(function, arguments...));
  }

  void check(const char* function, nvml::Status status) const;
  std::string describe(nvml::Status status) const;

 private:
  SharedLibrary library_;
};

}  // namespace burnin
