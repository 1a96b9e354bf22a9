#include "cli/local/run_folder.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "cli/command.hpp"
#include "cli/input/source.hpp"
#include "cli/output/console.hpp"
#include "cli/output/words.hpp"
#include "core/api/json_fields.hpp"
#include "core/api/text.hpp"
#include "kube/document.hpp"

namespace burnin::cli {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMostFiles = 20'000;
// A run on hundreds of CPUs takes about one.
constexpr size_t kRunMebibytes = 32;
constexpr size_t kLongestCause = 200;

struct RunFile {
  std::string name;
  SavedRun run;
};

std::vector<std::string> fileNamesIn(const std::string& path) {
  std::vector<std::string> names;
  std::error_code error;
  for (const auto& entry : fs::directory_iterator{path, error}) {
    auto name = entry.path().filename().string();
    if (std::error_code unknown; name.starts_with('.') || entry.is_directory(unknown)) continue;
    names.push_back(std::move(name));
    if (names.size() > kMostFiles)
      throw UsageError(
          printable(fmt::format("{} has more than the limit of {} files", path, withCommas(kMostFiles))));
  }
  if (error) throw UsageError(printable(fmt::format("cannot read {}: {}", path, error.message())));
  std::ranges::sort(names, inNaturalOrder);
  return names;
}

std::optional<SavedRun> runIn(const fs::path& path) {
  if (!fs::is_regular_file(path)) throw std::runtime_error("it is no plain file");
  auto bytes = readSource(path, kRunMebibytes).bytes;
  if (bytes.empty()) throw std::runtime_error("it is empty");
  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.erase(0, 3);
  if (!nlohmann::json::accept(bytes)) throw std::runtime_error("it is cut off, or is no JSON");
  // This reader refuses what is nested too deeply for the other.
  return readSavedRun(kube::Document{std::move(bytes)}.root().copy());
}

std::vector<RunFile> runFilesIn(const std::string& path, RunFolder& folder) {
  std::vector<RunFile> files;
  std::vector<std::string> others;
  for (const auto& name : fileNamesIn(path)) {
    try {
      auto run = runIn(fs::path{path} / name);
      run ? files.push_back({name, std::move(*run)}) : others.push_back(name);
    } catch (const std::exception& error) {
      if (!name.ends_with(".json")) {
        others.push_back(name);
        continue;
      }
      folder.hasDamagedFile = true;
      folder.notes.push_back(
          fmt::format("{} is damaged, and is not counted: {}", name, head(error.what(), kLongestCause)));
    }
  }
  if (!others.empty())
    folder.notes.push_back("not counted, as no output of 'burnin run -o json': " + joined(others, ", "));
  return files;
}

/// Of two as common, the later.
SavedRun commonestIn(const std::vector<RunFile>& files) {
  std::map<std::pair<std::string_view, std::string_view>, std::set<std::string_view>> nodes;
  for (const auto& [name, run] : files) nodes[{run.campaign, run.work}].insert(run.node);
  return std::ranges::max_element(files, {},
                                  [&](const RunFile& file) {
                                    return std::pair{nodes.at({file.run.campaign, file.run.work}).size(),
                                                     file.run.started};
                                  })
      ->run;
}

/// A clean rerun does not disprove a failure. Otherwise the later run counts.
bool outweighs(const SavedRun& one, const SavedRun& other) {
  const auto weightOf = [](const SavedRun& run) {
    return std::pair{verdictField(nlohmann::json::parse(run.status)) == Verdict::Failed, run.started};
  };
  return weightOf(one) > weightOf(other);
}

}  // namespace

RunFolder readRunFolder(const std::string& path) {
  RunFolder folder;
  auto files = runFilesIn(path, folder);
  if (files.empty()) return folder;

  const auto common = commonestIn(files);
  std::map<std::string, std::vector<RunFile*>> byNode;
  for (auto& file : files) {
    const auto& run = file.run;
    if (run.campaign == common.campaign && run.work == common.work) {
      byNode[run.node].push_back(&file);
      continue;
    }
    folder.notes.push_back(fmt::format(
        "{} is not counted: it is of {}", file.name,
        run.campaign == common.campaign ? "other tests or limits than most" : "campaign " + run.campaign));
    folder.strangers[run.node] = folder.notes.back();
  }
  for (auto& [node, own] : byNode) {
    folder.strangers.erase(node);
    std::ranges::stable_sort(own, outweighs, &RunFile::run);
    for (size_t i = 1; i < own.size(); ++i)
      folder.notes.push_back(fmt::format("{} is not counted: it repeats {}, of which {} counts", own[i]->name,
                                         node, own[0]->name));
    folder.runs.push_back(std::move(own[0]->run));
  }
  return folder;
}

}  // namespace burnin::cli
