#include "cli/run/progress.hpp"

#include <fmt/core.h>

#include "cli/output/words.hpp"
#include "core/api/text.hpp"
#include "core/formats/lines.hpp"

namespace burnin::cli {

using std::chrono::floor;
using std::chrono::minutes;
using std::chrono::seconds;

void Progress::begin(const Outcome& outcome, size_t step, const std::string& which) {
  if (label_.empty()) {
    const auto devices = outcome.gpus > 0 ? counted(outcome.gpus, "GPU") : "the CPUs";
    print({fmt::format("Campaign {}: testing {} of {}, with seed {}", outcome.campaign, devices, outcome.node,
                       outcome.seed)});
  }
  label_ = fmt::format("[{}/{}] {}", step + 1, outcome.tests.size(), outcome.tests.at(step).name);
  if (!which.empty()) label_ += " (" + which + ")";
  lastSaid_.clear();
  lastReported_ = {};
  if (verbose_ || !console_.isTerminal()) print({label_, " started"});
}

void Progress::workerSaid(std::string_view line) {
  constexpr size_t kLongest = 200;
  const auto plain = withoutColours(line);
  if (verbose_) {
    print({"  ", plain});
  } else {
    lastSaid_ = head(plain, kLongest);
  }
}

void Progress::tick(Duration elapsed) {
  const auto status =
      fmt::format("{} running for {}  {}", label_, formatDuration(floor<seconds>(elapsed)), lastSaid_);
  if (console_.isTerminal()) {
    if (status != status_) console_.showStatus(status_ = status);
  } else if (floor<minutes>(elapsed) > lastReported_) {
    lastReported_ = floor<minutes>(elapsed);
    print({status});
  }
}

void Progress::end(const RunOutcome& run) {
  print({label_ + " ", spanOf(run.verdict), " after " + formatElapsed(run.time)});
}

void Progress::skip(const std::string& why) { print({label_ + " skipped: " + why}); }

void Progress::overrule(const TestOutcome& test) {
  const auto& document = test.document;
  print({test.name + " ", spanOf(document.verdict),
         fmt::format(" ({}): {}", document.reason, document.message)});
}

void Progress::print(const Line& line) {
  if (!status_.empty()) console_.showStatus(status_ = "");
  console_.print(line);
}

std::string formatElapsed(Duration elapsed) {
  if (elapsed >= minutes{1}) return formatDuration(floor<seconds>(elapsed));
  return fmt::format("{:.1f}s", std::chrono::duration<double>(elapsed).count());
}

}  // namespace burnin::cli
