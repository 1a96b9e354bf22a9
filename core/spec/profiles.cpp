#include "core/spec/profiles.hpp"

#include <fmt/core.h>

#include "core/api/json_fields.hpp"
#include "core/api/text.hpp"
#include "core/kinds/kind_list.hpp"

namespace burnin {
namespace {

using nlohmann::json;

// Most defects of a delivery are an adapter, a link to the host or its memory, so those tests come first.
constexpr std::array<std::pair<std::string_view, std::string_view>, 3> kProfiles{{
    {"quick", R"({"tests": [
       {"name": "health", "health": {}},
       {"name": "rdma", "rdma": {}},
       {"name": "host", "host": {"duration": "1m"}},
       {"name": "sdc", "sdc": {"duration": "3m"}},
       {"name": "hpl", "hpl": {}},
       {"name": "nccl", "nccl": {},
        "groups": {"pattern": "Ladder", "maxSize": 2, "stopAtCaps": true, "over": "Network"}},
       {"name": "nvlink", "nccl": {"rails": false},
        "groups": {"pattern": "Ladder", "maxSize": 2, "stopAtCaps": true, "over": "NVLink"}}]})"},
    {"acceptance", R"({"tests": [
       {"name": "health", "health": {}},
       {"name": "host", "host": {"duration": "2m"}},
       {"name": "screen", "sdc": {"duration": "3m"}},
       {"name": "rdma", "rdma": {"soak": "3m"}, "groups": {"pattern": "Ladder", "maxSize": 2, "stopAtCaps": true}},
       {"name": "sdc", "sdc": {"duration": "30m"}, "iterations": 4},
       {"name": "host-long", "host": {"duration": "30m"}},
       {"name": "hpl", "hpl": {}, "iterations": 5},
       {"name": "training", "training": {}},
       {"name": "nccl", "nccl": {}, "iterations": 5,
        "groups": {"pattern": "Ladder", "stopAtCaps": true, "over": "Network"}},
       {"name": "nvlink", "nccl": {"rails": false}, "iterations": 5,
        "groups": {"pattern": "Ladder", "stopAtCaps": true, "over": "NVLink"}},
       {"name": "hpl-ladder", "hpl": {}, "iterations": 2,
        "groups": {"pattern": "Ladder", "stopAtCaps": true, "over": "Network"}},
       {"name": "health-after", "health": {}}]})"},
    {"soak", R"({"repeat": {"duration": "72h"}, "tests": [
       {"name": "health", "health": {}},
       {"name": "sdc", "sdc": {"duration": "30m"}},
       {"name": "hpl", "hpl": {}, "iterations": 5},
       {"name": "nccl", "nccl": {},
        "groups": {"pattern": "Ladder", "maxSize": 2, "stopAtCaps": true, "over": "Network"}},
       {"name": "nvlink", "nccl": {"rails": false},
        "groups": {"pattern": "Ladder", "maxSize": 2, "stopAtCaps": true, "over": "NVLink"}}]})"},
}};

/// Empty if it gives none.
std::string kindIn(const json& test) {
  const auto* kind =
      std::ranges::find_if(kKinds, [&](const auto& each) { return test.contains(each.first); });
  return kind == kKinds.end() ? "" : kind->first;
}

void change(json& test, const json& entry) {
  const auto kind = kindIn(test);
  const auto refuse = [&](const std::string& what) {
    throw std::invalid_argument(fmt::format("the profile's test '{}' is of the kind {}, {}",
                                            field<std::string>(test, "name"), kind, what));
  };
  if (const auto given = kindIn(entry); !given.empty() && given != kind)
    refuse("so a test of the kind " + given + " needs another name");
  const bool hasRanks = kind == "hpl" || kind == "nccl";
  if (entry.contains("devices") && !hasRanks) refuse("which runs on whole nodes");
  // The schema has checked an entry that gives its kind.
  if (entry.contains("groups") && !hasRanks && kind != "rdma" && kindIn(entry).empty())
    refuse("which runs on single nodes");
  if (entry.contains("groups") && member(entry.at("groups"), "pattern") != "Ladder" &&
      test.contains("groups")) {
    for (const auto* ofLadder : {"pattern", "maxSize", "stopAtCaps"}) test["groups"].erase(ofLadder);
  }
  test.merge_patch(entry);
}

}  // namespace

json expandProfile(std::string_view name, const json& entries) {
  const auto* known = std::ranges::find(kProfiles, name, [](const auto& each) { return each.first; });
  if (known == kProfiles.end()) throw std::invalid_argument(fmt::format("there is no profile '{}'", name));
  auto profile = json::parse(known->second);
  auto& tests = profile["tests"].get_ref<json::array_t&>();
  const auto named = [&](const json& wanted) {
    return std::ranges::find_if(tests, [&](const json& test) { return test.at("name") == wanted; });
  };
  for (auto entry : entries) {
    // They can be changed later, so they are no part of what is stored at the start.
    entry.erase("limits");
    if (const auto test = named(member(entry, "name")); test != tests.end()) {
      change(*test, entry);
    } else if (!kindIn(entry).empty()) {
      // The last look at a node's health stays the last.
      tests.insert(named("health-after"), std::move(entry));
    }
  }
  return profile;
}

}  // namespace burnin
