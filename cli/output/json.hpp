#pragma once

#include <nlohmann/json.hpp>

#include <cstdio>

/// Include it from sources only: it is heavy.
namespace burnin::cli {

/// What `-o json` prints. It is all ASCII, so no text in it can steer a terminal.
inline void printJson(const nlohmann::json& value) {
  std::puts(value.dump(2, ' ', true, nlohmann::json::error_handler_t::replace).c_str());
}

}  // namespace burnin::cli
