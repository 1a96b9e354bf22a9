#pragma once

#include <set>
#include <string>

#include "core/api/defaults.hpp"

namespace burnin::webhook {

struct Settings {
  /// Empty for no webhook.
  std::string url;
  std::string keyFile;
  std::string caFile;
  std::string proxy;
  std::string format = defaults::kChartWebhookFormat;
  std::set<std::string> verdicts{"Passed", "Failed", "Inconclusive", "Untested"};
  Duration timeout = defaults::kChartWebhookTimeout;
  Duration giveUpAfter = defaults::kChartWebhookGiveUpAfter;
};

}  // namespace burnin::webhook
