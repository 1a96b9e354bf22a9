#include "workload-images/worker/training/transcript.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "core/api/digest.hpp"
#include "core/api/json_numbers.hpp"
#include "core/api/reasons.hpp"
#include "core/api/result_document.hpp"
#include "core/api/text.hpp"
#include "core/formats/lines.hpp"
#include "core/formats/log_status.hpp"
#include "core/formats/training_names.hpp"

namespace burnin::worker {
namespace {

using nlohmann::json;

constexpr std::string_view kEventMark = "burnin-training {";

template <typename Number>
Number wholeAt(const json& event, const char* name) {
  return wholeNumberOf<Number>(event.at(name), name);
}

// Longer texts, or a device without a name, would make the result document unreadable, and its verdict would
// be lost. A finding joins the names of a device and its node.
constexpr size_t kLongestDevice = 32;
constexpr size_t kLongestNode = kMaxIdentityBytes - kLongestDevice - sizeof training::kDeviceOnNode;

std::string textAt(const json& event, const char* name, size_t longest) {
  return head(event.at(name).get<std::string>(), longest);
}

RankStory::Start startFrom(const json& event) {
  RankStory::Start start{textAt(event, "node", kLongestNode), textAt(event, "device", kLongestDevice),
                         textAt(event, "uuid", kMaxIdentityBytes), wholeAt<int>(event, "batch"),
                         event.at("repeats")};
  if (start.device.empty()) throw std::invalid_argument("it names no device");
  for (const auto* name : {"hardware", "driver", "software", "model"}) start.identity[name] = event.at(name);
  return start;
}

std::string_view hintFor(std::string_view reason) {
  if (reason == reasons::kOutOfMemory)
    return ". Choose a smaller size or batchSize, and check that nothing else holds the memory.";
  return reason == reasons::kNotDeterministic ? ". Nothing was trained; choose another model or precision."
                                              : "";
}

}  // namespace

std::string keyOf(const Identity& identity) {
  std::string text;
  for (const auto& [name, value] : identity) text += fmt::format("{}={}\n", name, value);
  return fmt::format("{:016x}", digest(text));
}

void Transcript::read(std::string_view line) {
  if (const auto mark = line.find(kEventMark); mark != std::string_view::npos) {
    try {
      readEvent(line.substr(mark + kEventMark.size() - 1));
    } catch (const std::exception& error) {
      obstruct(reasons::kNoResult,
               fmt::format("a rank's line cannot be read: {}", head(error.what(), kQuotedBytes)));
    }
  } else if (hasText(line, "No module named") && identity_.empty()) {
    obstruct(reasons::kToolMissing,
             fmt::format("{}; the image's python3 needs PyTorch and the package burnin_training",
                         head(line, kQuotedBytes)));
  } else {
    causes_.read(line);
  }
}

void Transcript::finish() {
  for (int rank = 0; rank < std::ssize(ranks_); ++rank) tally_.retire(rank);
}

void Transcript::readEvent(std::string_view text) {
  const auto event = json::parse(text);
  const int rank = wholeAt<int>(event, "rank");
  auto& story = ranks_.at(rank);
  const std::string kind = event.at("event");
  if (kind == "obstacle") {
    const std::string reason = event.at("reason");
    if (std::ranges::count(reasons::all(), reason, &reasons::Reason::name) == 0)
      throw std::invalid_argument(fmt::format("'{}' is no known reason", reason));
    obstruct(reason,
             fmt::format("rank {}: {}{}", rank, event.at("message").get<std::string>(), hintFor(reason)));
  } else if (kind == "start") {
    begin(story.start.emplace(startFrom(event)));
    if (!story.start->repeats) tally_.retire(rank);
  } else if (!story.start) {
    throw std::invalid_argument(fmt::format("rank {} has not introduced itself", rank));
  } else if (kind == "fingerprint") {
    tally_.add(rank, {wholeAt<uint64_t>(event, "step"), event.at("weights"), event.at("gradients"),
                      event.at("finite")});
  } else if (kind == "end") {
    story.end = {wholeAt<uint64_t>(event, "steps"), wholeAt<uint64_t>(event, "timedSteps"),
                 event.at("computeMs"), event.at("updateMs"), event.at("fingerprintMs")};
    tally_.retire(rank);
  }
}

void Transcript::begin(RankStory::Start& start) {
  auto& identity = start.identity;
  // Ranks that train alone get the same bits however many there are.
  identity["mode"] =
      options_.mode + (options_.isDistributed() ? fmt::format(", {} ranks", ranks_.size()) : "");
  identity["seed"] = std::to_string(options_.seed);
  identity["fingerprintInterval"] = std::to_string(options_.fingerprintInterval);
  if (!identity_.empty()) return;
  identity_ = identity;
  for (const auto& entry : reference_.entries) {
    if (entry.fingerprints.key == keyOf(identity)) tally_.expect(entry.fingerprints.byStep);
  }
}

void Transcript::obstruct(const std::string& reason, const std::string& message) {
  if (!obstacle_) obstacle_.emplace(reason, message);
}

}  // namespace burnin::worker
