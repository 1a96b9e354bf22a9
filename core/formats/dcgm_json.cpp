#include "core/formats/dcgm_json.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "core/formats/json_in_log.hpp"
#include "core/formats/lines.hpp"

namespace burnin {
namespace {

using nlohmann::json;

std::set<int64_t> gpusOf(const json& result) {
  std::set<int64_t> gpus;
  if (const auto group = textOf(fieldOf(result, "entity_group")); !group.empty() && group != "GPU")
    return gpus;
  for (const auto* key : {"entity_id", "gpu_id", "gpu_ids"}) {
    // A plain value iterates as a list of itself.
    for (const auto& item : fieldOf(result, key)) {
      if (gpus.size() < DcgmReport::kMaxEntries) gpus.merge(gpusInList(textOf(item, kQuotedBytes)));
    }
  }
  return gpus;
}

DcgmMessage messageOf(const json& warning) {
  return {numberIn<int64_t>(textOf(fieldOf(warning, "error_id"))).value_or(0),
          textOf(warning.is_object() ? fieldOf(warning, "warning") : warning, kQuotedBytes)};
}

std::optional<DcgmEntry> entryOf(const json& result) {
  const auto status = dcgmResultNamed(textOf(fieldOf(result, "status")));
  if (!status) return std::nullopt;
  DcgmEntry entry{*status, gpusOf(result)};
  const auto& warnings = fieldOf(result, "warnings");
  if (warnings.is_object()) {
    entry.messages = {messageOf(warnings)};
  } else {
    for (const auto& warning : warnings) entry.messages.push_back(messageOf(warning));
  }
  return entry;
}

void addTest(const json& test, bool software, DcgmReport& report) {
  DcgmTestOutput output{textOf(fieldOf(test, "name")), software};
  const auto read = [&](const json& result) {
    auto entry = entryOf(result);
    if (!entry)
      report.noteGap(fmt::format("DCGM's test '{}' has a result without a known status", output.name));
    return entry;
  };
  for (const auto& result : fieldOf(test, "results")) {
    if (auto entry = read(result)) output.entries.push_back(std::move(*entry));
  }
  if (test.contains("test_summary")) output.summary = read(fieldOf(test, "test_summary"));
  addDcgmTest(output, report);
}

}  // namespace

void addDcgmDocument(const json& document, DcgmReport& report) {
  const auto& root =
      fieldOf(document, document.contains(kDcgmRootKeys[0]) ? kDcgmRootKeys[0] : kDcgmRootKeys[1]);
  for (const auto* part : {&root, &document, &fieldOf(document, "metadata")}) {
    if (report.version.empty()) report.version = textOf(fieldOf(*part, "version"));
    const auto error = textOf(fieldOf(*part, "runtime_error"), kQuotedBytes);
    if (!error.empty()) report.noteGap("DCGM could not run: " + error);
  }
  bool hasTests = false;
  for (const auto& category : fieldOf(root, "test_categories")) {
    for (const auto& test : fieldOf(category, "tests")) {
      addTest(test, textOf(fieldOf(category, "category")) == "Deployment", report);
      hasTests = true;
    }
  }
  if (!hasTests) report.noteGap("DCGM ran no test");
}

}  // namespace burnin
