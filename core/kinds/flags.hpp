#pragma once

#include "core/api/defaults.hpp"
#include "core/api/json_fields.hpp"

/// How a kind's settings become the worker's flags. Include it from sources only: it is heavy.
namespace burnin {

using Flags = std::vector<std::string>;

/// Repeats `flag` for each item of the list `name`.
inline void addEach(Flags& flags, const char* flag, const nlohmann::json& settings, const char* name) {
  for (const auto& value : field<Flags>(settings, name)) flags.insert(flags.end(), {flag, value});
}

inline void addLaunchFlags(Flags& flags, const nlohmann::json& settings, bool pinsByDefault) {
  if (!field(settings, "pin", pinsByDefault)) flags.emplace_back("--no-pin");
  addEach(flags, "--mpirun-option", settings, "mpirunOptions");
}

inline Flags commandLine(std::string_view command, int devices, const Flags& flags) {
  Flags arguments{std::string{command}, "--devices", std::to_string(devices)};
  arguments.insert(arguments.end(), flags.begin(), flags.end());
  return arguments;
}

}  // namespace burnin
