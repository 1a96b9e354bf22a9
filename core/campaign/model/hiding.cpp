#include "core/campaign/model/hiding.hpp"

#include <fmt/core.h>

#include "core/api/reasons.hpp"
#include "core/campaign/model/node_history.hpp"
#include "core/formats/credentials.hpp"

namespace burnin {

std::string withoutSecrets(const CampaignSpec& spec, std::string text) {
  static const Secrets kNone;
  hideCredentials(text, spec.secrets ? *spec.secrets : kNone);
  return text;
}

ResultDocument withoutSecrets(const CampaignSpec& spec, ResultDocument document) {
  forEachText(document, [&](std::string& text) { text = withoutSecrets(spec, std::move(text)); });
  return document;
}

std::string publicMessageOf(const ResultStatus& status, const Meta& result) {
  const auto sentence = reasons::about(status.cause.reason).sentence;
  if (status.verdict == Verdict::Passed) return std::string{sentence};
  const auto test = failedTestOf(status);
  return fmt::format("{}{}{}; see BurnInResult {}", status.drill ? "drill in " : "",
                     test.empty() ? "" : fmt::format("test {}: ", test), sentence, result.name);
}

}  // namespace burnin
