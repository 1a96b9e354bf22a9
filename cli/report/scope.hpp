#pragma once

#include <nlohmann/json_fwd.hpp>

#include "cli/output/table.hpp"
#include "cli/report/sign_off.hpp"

/// What a sign-off's tests left out, and what its groups talked over.
namespace burnin::cli {

struct Skip {
  std::string test;
  std::string why;

  auto operator<=>(const Skip&) const = default;
};

/// The tests that the node had nothing to run on, and has not run since.
std::vector<Skip> skipsOf(const NodeSignOff& node);

struct Transport {
  std::string test;
  /// Each is empty if the test did not tell.
  std::string name;
  std::string adapters;

  auto operator<=>(const Transport&) const = default;
};

/// Of each group test, as the node last ran it.
std::vector<Transport> transportsOf(const NodeSignOff& node);

std::string inWords(const Skip& skip);
std::string inWords(const Transport& transport);

Table skipTable(const Report& report);
Table transportTable(const Report& report);
nlohmann::json skipsAsJson(const Report& report);
nlohmann::json transportsAsJson(const Report& report);

}  // namespace burnin::cli
