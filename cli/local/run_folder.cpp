#include "cli/local/run_folder.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <filesystem>

#include "cli/command.hpp"
#include "cli/input/source.hpp"
#include "cli/local/joint_verdicts.hpp"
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
// Each takes a judging of the whole folder.
constexpr size_t kMostRepeats = 16;

/// How a run fares beside the other nodes', the best first.
enum class Showing { Clean, Doubted, Failed };

struct RunFile {
  std::string name;
  SavedRun run;
  Verdict alone = Verdict::Inconclusive;
  Showing showing = Showing::Clean;
  /// Of the failure or the doubt.
  std::string reason;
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

std::string bytesOfFile(const fs::path& path) {
  if (!fs::is_regular_file(path)) throw std::runtime_error("it is not a regular file");
  auto bytes = readSource(path, kRunMebibytes).bytes;
  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.erase(0, 3);
  return bytes;
}

std::optional<SavedRun> runIn(const std::string& bytes) {
  if (bytes.empty()) throw std::runtime_error("it is empty");
  if (!nlohmann::json::accept(bytes)) throw std::runtime_error("it is cut off, or is not JSON");
  // This reader refuses what is nested too deeply for the other.
  return readSavedRun(kube::Document{std::string{bytes}}.root().copy());
}

/// Also if it has lost its start or its end, or has lines of standard error in it.
bool resemblesARun(const std::string& bytes) {
  static const RE2 kMarks{R"re((?m)^\{\s*"campaign"\s*:|"(saved|leftOut)"\s*:\s*[\[{])re", RE2::Latin1};
  return RE2::PartialMatch(bytes, kMarks);
}

bool tellsOfAFailure(const std::string& bytes) {
  static const RE2 kFailed{R"re("verdict"\s*:\s*"Failed")re", RE2::Latin1};
  return RE2::PartialMatch(bytes, kFailed);
}

RunFile runFileOf(const std::string& name, SavedRun run) {
  const auto status = nlohmann::json::parse(run.status);
  const auto alone = verdictField(status).value_or(Verdict::Inconclusive);
  return {name, std::move(run), alone, alone == Verdict::Failed ? Showing::Failed : Showing::Clean,
          std::string{head(field<std::string>(status, "reason"), kLongestCause)}};
}

std::vector<RunFile> runFilesIn(const std::string& path, RunFolder& folder) {
  std::vector<RunFile> files;
  std::vector<std::string> others;
  for (const auto& name : fileNamesIn(path)) {
    std::string bytes;
    try {
      bytes = bytesOfFile(fs::path{path} / name);
      auto run = runIn(bytes);
      run ? files.push_back(runFileOf(name, std::move(*run))) : others.push_back(name);
    } catch (const std::exception& error) {
      if (!name.ends_with(".json") && !resemblesARun(bytes)) {
        others.push_back(name);
        continue;
      }
      folder.isIncomplete = true;
      folder.notes.push_back(fmt::format("{} is damaged, and is not counted: {}{}", name,
                                         head(error.what(), kLongestCause),
                                         tellsOfAFailure(bytes) ? "; it records a failure" : ""));
    }
  }
  if (!others.empty())
    folder.notes.push_back("ignored, because not written by 'burnin run -o json': " + joined(others, ", "));
  return files;
}

/// Of two as common, the later.
SavedRun commonestIn(const std::vector<RunFile>& files) {
  std::map<std::pair<std::string_view, std::string_view>, std::set<std::string_view>> nodes;
  for (const auto& file : files) nodes[{file.run.campaign, file.run.work}].insert(file.run.node);
  return std::ranges::max_element(files, {},
                                  [&](const RunFile& file) {
                                    return std::pair{nodes.at({file.run.campaign, file.run.work}).size(),
                                                     file.run.started};
                                  })
      ->run;
}

std::string whyNotCounted(const RunFile& file, const std::string& why) {
  auto note = fmt::format("{} is not counted: {}", file.name, why);
  if (file.showing == Showing::Failed)
    note += fmt::format("; it is a failure of {} ({})", file.run.node, file.reason);
  return note;
}

void dropUnlisted(std::vector<RunFile>& files, const std::vector<std::string>& nodes, RunFolder& folder) {
  const std::set<std::string> wanted{nodes.begin(), nodes.end()};
  const auto isUnlisted = [&](const RunFile& file) {
    return !wanted.empty() && !wanted.contains(file.run.node);
  };
  for (const auto& file : files) {
    if (isUnlisted(file)) folder.notes.push_back(whyNotCounted(file, file.run.node + " is not in --nodes"));
  }
  std::erase_if(files, isUnlisted);
}

using FilesByNode = std::map<std::string, std::vector<RunFile*>>;

/// A clean rerun disproves neither a failure nor a doubt that peers raise. Otherwise the later run counts.
void putWorstFirst(FilesByNode& byNode) {
  for (auto& [node, own] : byNode)
    std::ranges::stable_sort(own, std::greater{},
                             [](const RunFile* file) { return std::pair{file->showing, file->run.started}; });
}

/// Judges each node's run at `place` beside the others', or beside their first if they have fewer.
StoredCampaign judgeRunsAt(const FilesByNode& byNode, size_t place) {
  std::vector<SavedRun> runs;
  runs.reserve(byNode.size());
  for (const auto& [node, own] : byNode) runs.push_back(own[place < own.size() ? place : 0]->run);
  return judgeTogether(runs);
}

/// A run that is slow, outvoted or short of hardware says Passed, so only judging it tells which is worst.
void weighRepeats(FilesByNode& byNode, RunFolder& folder) {
  putWorstFirst(byNode);
  size_t most = 0;
  for (const auto& [node, own] : byNode) {
    most = std::max(most, own.size());
    if (own.size() <= kMostRepeats) continue;
    folder.isIncomplete = true;
    folder.notes.push_back(
        fmt::format("{} has {} runs, of which only {} are judged", node, own.size(), kMostRepeats));
  }
  if (most == 1) return;
  for (size_t place = 0; place < std::min(most, kMostRepeats); ++place) {
    for (const auto& result : judgeRunsAt(byNode, place).results) {
      const auto& own = byNode.at(result.spec.node);
      if (place >= own.size() || own[place]->alone == Verdict::Failed) continue;
      auto& file = *own[place];
      file.reason = result.status.cause.reason;
      if (file.alone == Verdict::Passed && result.status.verdict != Verdict::Passed)
        file.showing = Showing::Doubted;
      if (result.status.verdict == Verdict::Failed) file.showing = Showing::Failed;
    }
  }
  putWorstFirst(byNode);
  // The runs that count are other peers than those that showed the fault, and may hide it.
  for (const auto& result : judgeRunsAt(byNode, 0).results) {
    const auto& worst = *byNode.at(result.spec.node).front();
    if (worst.showing == Showing::Clean || result.status.verdict != Verdict::Passed) continue;
    folder.isIncomplete = true;
    folder.notes.push_back(fmt::format("{} passes, but not when compared with other runs in the folder ({})",
                                       worst.name, worst.reason));
  }
}

}  // namespace

RunFolder readRunFolder(const std::string& path, const std::vector<std::string>& nodes) {
  RunFolder folder;
  auto files = runFilesIn(path, folder);
  dropUnlisted(files, nodes, folder);
  if (files.empty()) return folder;

  const auto common = commonestIn(files);
  FilesByNode byNode;
  for (auto& file : files) {
    const auto& run = file.run;
    if (run.campaign == common.campaign && run.work == common.work) {
      byNode[run.node].push_back(&file);
      continue;
    }
    folder.notes.push_back(whyNotCounted(file, run.campaign == common.campaign
                                                   ? "it is of other tests, limits or variables than most"
                                                   : "it is of campaign " + run.campaign));
    folder.strangers[run.node] = folder.notes.back();
    folder.isIncomplete = folder.isIncomplete || file.alone == Verdict::Failed;
  }
  weighRepeats(byNode, folder);
  for (auto& [node, own] : byNode) {
    folder.strangers.erase(node);
    for (size_t i = 1; i < own.size(); ++i)
      folder.notes.push_back(
          whyNotCounted(*own[i], fmt::format("it repeats {}, of which {} counts", node, own[0]->name)));
    folder.runs.push_back(std::move(own[0]->run));
  }
  return folder;
}

}  // namespace burnin::cli
