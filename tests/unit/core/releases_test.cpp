#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <filesystem>
#include <fstream>

#include "core/api/campaign_json.hpp"
#include "core/api/result_json.hpp"
#include "core/api/schedule_json.hpp"
#include "core/fleet/record_json.hpp"
#include "core/formats/training_reference.hpp"
#include "core/spec/campaign_reader.hpp"
#include "core/spec/schedule_reader.hpp"

namespace burnin::testing {
namespace {

using nlohmann::json;

/// The lines of each release's files whose names end in `suffix`.
std::vector<json> storedLines(const std::string& suffix) {
  std::vector<json> lines;
  for (const auto& entry : std::filesystem::recursive_directory_iterator{"tests/fixtures/releases"}) {
    if (!entry.path().string().ends_with(suffix)) continue;
    std::ifstream file{entry.path()};
    for (std::string line; std::getline(file, line);) lines.push_back(json::parse(line));
  }
  return lines;
}

std::vector<json> storedOfKind(const std::string& kind) {
  auto objects = storedLines("objects.jsonl");
  std::erase_if(objects, [&](const json& object) { return object.at("kind") != kind; });
  EXPECT_FALSE(objects.empty());
  return objects;
}

/// A field that was not read would be missing from the patch, or null in it.
void expectSameStatus(const json& object, const json& patch, const std::set<std::string>& leftAlone = {}) {
  auto stored = object.value("status", json::object());
  for (const auto& name : leftAlone) stored.erase(name);
  auto rewritten = json::object();
  rewritten.merge_patch(patch);
  EXPECT_EQ(json::diff(stored, rewritten), json::array()) << object.at("metadata").at("name");
}

TEST(Releases, CampaignsAndSchedulesAreWrittenBackAsTheyWereRead) {
  for (const auto& object : storedOfKind("BurnInCampaign")) {
    const auto campaign = readCampaign({}, object);
    EXPECT_EQ(campaign.specError, "");
    expectSameStatus(object, statusPatch(campaign.status));
  }
  for (const auto& object : storedOfKind("BurnInSchedule")) {
    const auto schedule = readSchedule({}, object);
    EXPECT_EQ(schedule.specError, Cause{});
    expectSameStatus(object, statusPatch(schedule.status));
  }
}

TEST(Releases, ResultsAreWrittenBackAsTheyWereRead) {
  for (const auto& object : storedOfKind("BurnInResult")) {
    const auto result = readResult({}, object);
    EXPECT_EQ(resultManifest(result.spec).at("spec"), object.at("spec"));
    if (!object.contains("status")) continue;
    expectSameStatus(object, statusPatch(result.status, {}),
                     {"findings", "devices", "measurements", "logExcerpt"});
  }
}

TEST(Releases, RecordsAreWrittenBackAsTheyWereRead) {
  for (const auto& object : storedOfKind("BurnInNode")) {
    const UpdateRecord sighting{.nodeUid = object.at("spec").at("nodeUID")};
    EXPECT_EQ(json::diff(object, updatedRecord(object, sighting, {})), json::array());
  }
}

TEST(Releases, DocumentsAndReferencesAreWrittenBackAsTheyWereRead) {
  const auto documents = storedLines(".json");
  EXPECT_FALSE(documents.empty());
  for (const auto& document : documents)
    EXPECT_EQ(json::parse(formatDocument(parseDocument(document.dump()))), document);

  int references = 0;
  for (const auto& object : storedOfKind("ConfigMap")) {
    const auto text = object.at("data").value("good.json", "");
    if (text.empty()) continue;
    EXPECT_EQ(json::parse(formatReference(parseReference(text))), json::parse(text));
    ++references;
  }
  EXPECT_GT(references, 0);
}

}  // namespace
}  // namespace burnin::testing
