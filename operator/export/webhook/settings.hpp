#pragma once

#include <set>
#include <string>

#include "core/api/duration.hpp"

namespace burnin::webhook {

struct Settings {
  /// Empty for no webhook.
  std::string url;
  std::string keyFile;
  std::string caFile;
  std::string format = "json";
  std::set<std::string> verdicts{"Passed", "Failed", "Inconclusive", "Untested"};
  Duration timeout = std::chrono::seconds{10};
  Duration giveUpAfter = std::chrono::hours{72};
};

}  // namespace burnin::webhook
