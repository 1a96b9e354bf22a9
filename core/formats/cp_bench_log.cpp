#include "core/formats/cp_bench_log.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/api/text.hpp"
#include "core/formats/lines.hpp"
#include "core/formats/log_status.hpp"

namespace burnin {
namespace {

constexpr std::string_view kChecksum = "Checksum at step ";
constexpr std::string_view kResult = ", return code: ";
constexpr std::string_view kHeader = " with batch size of ";
constexpr std::string_view kJoined = "Distributed training is enabled - model: ";
constexpr std::string_view kLevel = "][INFO] ";
constexpr size_t kMaxFieldBytes = 64;
constexpr size_t kMaxIdBytes = 280;

/// Of a model's or a script's name.
std::string familyOf(std::string_view name) {
  for (const auto* family : {"llama", "bert", "gpt2", "lstm"}) {
    if (hasText(name, family)) return family;
  }
  return hasText(name, "cnn") || hasText(name, "alexnet") || hasText(name, "resnet") ? "cnn" : "";
}

/// Another process's output may follow without a space.
std::optional<int> leadingNumber(std::string_view text) {
  return numberIn<int>(text.substr(0, text.find_first_not_of("0123456789")));
}

std::optional<double> figureAfter(std::string_view text, std::string_view label) {
  const auto list = textAfter(text, label);
  const auto figure = numberIn<double>(list.substr(0, list.find_first_of(",]")));
  return figure && std::isfinite(*figure) && *figure > 0 ? figure : std::nullopt;
}

std::string_view lastWordOf(std::string_view text) { return text.substr(text.rfind(' ') + 1); }

/// Processes that share a file can run their entries together. Each has its time before its level.
std::string_view firstEntryOf(std::string_view text) {
  const auto level = text.find(kLevel);
  if (level == std::string_view::npos) return text;
  const auto nextLevel = text.find(kLevel, level + 1);
  if (nextLevel == std::string_view::npos) return text;
  const auto nextTime = text.rfind("[20", nextLevel);
  return nextTime == std::string_view::npos || nextTime <= level ? text : text.substr(0, nextTime);
}

}  // namespace

void CpBenchLogReader::read(std::string_view line) {
  if (batches_.empty() && !hasText(line, kChecksum) && !hasText(line, kHeader) && !hasText(line, kResult) &&
      !hasText(line, kJoined)) {
    return;
  }
  const auto plain = withoutColours(line);
  causes_.read(plain);
  for (std::string_view rest = plain; !rest.empty();) {
    const auto entry = firstEntryOf(rest);
    readEntry(entry);
    rest.remove_prefix(entry.size());
  }
}

void CpBenchLogReader::readEntry(std::string_view entry) {
  if (hasText(entry, kHeader)) readHeader(entry);
  if (hasText(entry, "All tasks are completed")) ++launch_;
  // [2025-01-02 03:04:05,678 HOST:PID][pytorch_llama.py:235][INFO] TEXT
  Origin origin;
  if (const auto level = entry.find(kLevel); level != std::string_view::npos) {
    const auto prefix = entry.substr(0, level);
    const auto script = prefix.rfind("][");
    if (script != std::string_view::npos) {
      const auto id = lastWordOf(prefix.substr(0, script));
      origin = {hasText(id, ",") ? "" : head(id, kMaxIdBytes), familyOf(prefix.substr(script))};
    }
  }
  if (hasText(entry, kChecksum)) readChecksum(origin, textAfter(entry, kChecksum));
  if (hasText(entry, kResult) && hasText(entry, "gpu_device: ")) readResult(origin, entry);
  if (auto* batch = hasText(entry, kJoined) ? batchOf(familyOf(wordAfter(entry, kJoined))) : nullptr) {
    batch->settings.distributed = true;
    if (!origin.id.empty() && batch->announcedIds.size() < kMaxProcesses)
      batch->announcedIds.insert(origin.id);
  }
}

void CpBenchLogReader::readHeader(std::string_view text) {
  const auto family = familyOf(wordAfter(text, "Running "));
  if (family.empty() || !hasText(text, " for a lesser of ")) return;
  const bool distributed = hasText(text, "for distributed training");
  const auto known = batches_.find({launch_, family});
  // A launch that died has no closing line.
  if (known != batches_.end() && (distributed || known->second.settings.distributed == true)) ++launch_;
  auto* batch = batchOf(family);
  if (batch == nullptr) return;
  batch->settings.batchSize = numberIn<int>(wordAfter(text, kHeader));
  batch->settings.precision = head(wordAfter(text, "precision of "), kMaxFieldBytes);
  batch->settings.distributed = distributed;
  const auto rank = numberIn<int>(wordAfter(text, "on GPU device "));
  if (rank && batch->announcedRanks.size() < kMaxProcesses) batch->announcedRanks.insert(*rank);
}

void CpBenchLogReader::readChecksum(const Origin& origin, std::string_view text) {
  const auto step = numberIn<uint64_t>(text.substr(0, text.find(':')));
  const auto checksum = wordAfter(text, ": ");
  const auto rank = leadingNumber(textAfter(text, " at GPU rank "));
  // A message that only quotes the phrase has no step.
  if (!step) return;
  // Without its prefix, a line can still belong to the only model of its launch.
  const auto ofLaunch = batches_.lower_bound({launch_, ""});
  const bool isImplied =
      origin.family.empty() && ofLaunch != batches_.end() && std::next(ofLaunch) == batches_.end();
  auto* batch = isImplied ? &ofLaunch->second : batchOf(origin.family);
  if (batch == nullptr) return;
  if (!rank || checksum.size() > kMaxFieldBytes || !numberIn<double>(checksum)) {
    damage_ = "a checksum's line is damaged: " + head(text, kQuotedBytes);
    return;
  }
  if (++checksums_ > kMaxChecksums) {
    damage_ = fmt::format("it has more than the limit of {} checksums", kMaxChecksums);
    return;
  }
  CpBenchProcess* own = nullptr;
  for (auto& run : batch->runs) {
    for (auto& process : run.processes) {
      if (process.rank != *rank || process.id != origin.id || process.returnCode ||
          process.lastStep() >= *step)
        continue;
      if (own == nullptr || process.lastStep() > own->lastStep()) own = &process;
    }
  }
  if (own == nullptr) own = addProcess(*batch, {origin.id, *rank}, *step);
  if (own != nullptr) own->checksums.emplace(*step, checksum);
}

void CpBenchLogReader::readResult(const Origin& origin, std::string_view text) {
  const auto model = wordAfter(text, "benchmark: ");
  const auto device = wordAfter(text, "gpu_device: ");
  const auto code = numberIn<int>(wordAfter(text, kResult));
  // Checksums that were cut from their prefixes name no model.
  auto* batch = batchOf(batches_.contains({launch_, ""}) ? "" : familyOf(model));
  if (batch == nullptr) return;
  batch->settings.model = head(model, kMaxFieldBytes);
  if (!batch->settings.distributed) batch->settings.distributed = device == "distributed";
  const int rank = numberIn<int>(device).value_or(0);
  const auto close = [&](CpBenchProcess& process) {
    process.returnCode = code.value_or(-1);
    process.stepTimeMs = figureAfter(text, "_train_step_time': [");
    process.throughput = figureAfter(text, "_train_throughput': [");
  };
  bool closed = false;
  for (auto& run : batch->runs) {
    for (auto& process : run.processes) {
      const bool isOwn = origin.id.empty() ? !closed && process.rank == rank : process.id == origin.id;
      if (!isOwn || process.returnCode) continue;
      close(process);
      closed = true;
    }
  }
  if (auto* added = closed ? nullptr : addProcess(*batch, {origin.id, rank}, UINT64_MAX)) close(*added);
}

CpBenchLogReader::Batch* CpBenchLogReader::batchOf(const std::string& family) {
  if (batches_.size() >= kMaxProcesses && !batches_.contains({launch_, family})) {
    damage_ = fmt::format("it has more than the limit of {} runs", kMaxProcesses);
    return nullptr;
  }
  auto& batch = batches_[{launch_, family}];
  batch.settings.family = family;
  return &batch;
}

CpBenchProcess* CpBenchLogReader::addProcess(Batch& batch, CpBenchProcess process, uint64_t firstStep) {
  if (++processes_ > kMaxProcesses) {
    damage_ = fmt::format("it has more than the limit of {} processes", kMaxProcesses);
    return nullptr;
  }
  // A run in which its place is taken, by one that has got further, is an earlier training.
  const bool goesById = batch.settings.distributed == true && !process.id.empty();
  const auto hostOf = [](const std::string& id) { return std::string_view{id}.substr(0, id.rfind(':')); };
  const auto hasItsPlace = [&](const CpBenchProcess& other) {
    if (goesById) return other.id == process.id;
    return other.rank == process.rank && hostOf(other.id) == hostOf(process.id) &&
           (other.returnCode || other.lastStep() > firstStep);
  };
  auto run = std::ranges::find_if(
      batch.runs, [&](const CpBenchRun& each) { return std::ranges::none_of(each.processes, hasItsPlace); });
  if (run == batch.runs.end()) run = batch.runs.emplace(run);
  return &run->processes.emplace_back(std::move(process));
}

std::vector<CpBenchRun> CpBenchLogReader::runs() const {
  std::vector<CpBenchRun> all;
  for (const auto& [key, batch] : batches_) {
    for (const auto& trained : batch.runs.empty() ? std::vector<CpBenchRun>(1) : batch.runs) {
      auto& run = all.emplace_back(batch.settings);
      run.processes = trained.processes;
      run.damage = damage_;
      run.cause = causes_.cause();
      for (const int rank : batch.announcedRanks) {
        if (std::ranges::count(run.processes, rank, &CpBenchProcess::rank) == 0 && run.silent++ == 0)
          run.firstSilent = fmt::format("rank {}", rank);
      }
      for (const auto& id : batch.announcedIds) {
        if (std::ranges::count(run.processes, id, &CpBenchProcess::id) == 0 && run.silent++ == 0)
          run.firstSilent = "process " + id;
      }
    }
  }
  return all;
}

}  // namespace burnin
