#include "cli/verify/logs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <memory>
#include <set>

#include "core/formats/lines.hpp"

namespace burnin::cli {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxLineMebibytes = 1;
constexpr size_t kChunkBytes = 65536;
constexpr std::string_view kNoBreakSpace = "\xc2\xa0";

/// Text that is copied from a web page has no-break spaces.
std::string withPlainSpaces(std::string_view line) {
  std::string plain;
  for (; hasText(line, kNoBreakSpace); line = textAfter(line, kNoBreakSpace)) {
    plain.append(line.substr(0, line.find(kNoBreakSpace))).append(" ");
  }
  return plain.append(line);
}

/// Every reader sees every line, since a log may begin with anything.
class Readers {
 public:
  void read(std::string_view line) {
    // Crashes and UTF-16 put zero bytes in a log.
    line_ = line;
    if (hasText(line_, {"\0", 1})) std::erase(line_, '\0');
    if (hasText(line_, kNoBreakSpace)) line_ = withPlainSpaces(line_);
    empty_ = empty_ && wordsOf(line_).empty();
    hpl_.read(line_);
    nccl_.read(line_);
    dcgm_.read(line_);
    kernel_.read(line_);
    cpBench_.read(line_);
  }

  void noteUnfinishedLine() { nccl_.noteUnfinishedLine(); }

  std::vector<Log> logs(const std::string& file, const CpBenchDemands& demands) const {
    std::vector<Log> logs;
    if (hpl_.recognises()) logs.push_back({file, hpl_.report()});
    if (nccl_.recognises()) logs.push_back({file, nccl_.report()});
    if (dcgm_.recognises()) logs.push_back({file, dcgm_.report()});
    for (auto& run : cpBench_.runs()) logs.push_back({file, judgeCpBench(std::move(run), demands)});
    if (logs.empty() ? kernel_.recognises() : kernel_.sawEvent()) logs.push_back({file, kernel_.report()});
    if (logs.empty()) {
      logs.push_back(
          {file, Unreadable{empty_ ? "is empty"
                                   : "is not a log of HPL, nccl-tests, dcgmi diag, CP-Bench or the kernel"}});
    }
    return logs;
  }

 private:
  HplLogReader hpl_;
  NcclLogReader nccl_;
  DcgmLogReader dcgm_;
  KernelLogReader kernel_;
  CpBenchLogReader cpBench_;
  std::string line_;
  bool empty_ = true;
};

bool isCompressed(std::string_view start) {
  return start.starts_with("\x1f\x8b") || start.starts_with("\x28\xb5\x2f\xfd") ||
         start.starts_with("PK\3\4") || start.starts_with("\3757zXZ") || start.starts_with("BZh9");
}

Log unreadable(const std::string& path, const std::string& reason) {
  return {path, Unreadable{"cannot be read: " + reason}};
}

std::vector<Log> readStream(std::FILE* stream, const std::string& path, const CpBenchDemands& demands) {
  Readers readers;
  LineSplitter lines([&](std::string_view line) { readers.read(line); }, kMaxLineMebibytes << 20U);
  std::string chunk(kChunkBytes, '\0');
  int64_t lineNumber = 1;
  for (bool first = true;; first = false) {
    chunk.resize(std::fread(chunk.data(), 1, chunk.size(), stream));
    if (std::ferror(stream) != 0) return {unreadable(path, std::strerror(errno))};
    if (chunk.empty()) break;
    if (first && isCompressed(chunk)) {
      return {{path, Unreadable{"is compressed; unpack it, or pipe it to 'burnin verify -'"}}};
    }
    // xhpl often lies beside its logs, and holds all their phrases.
    if (first && chunk.starts_with("\177ELF")) return {{path, Unreadable{"is a program, not a log"}}};
    const auto newlines = std::ranges::count(chunk, '\n');
    // Progress bars end their lines with a carriage return alone.
    std::ranges::replace(chunk, '\r', '\n');
    lines.feed(chunk);
    if (lines.hasDroppedBytes()) {
      return {{path, Unreadable{fmt::format("has a line longer than the limit of {} MiB, at line {}",
                                            kMaxLineMebibytes, lineNumber)}}};
    }
    lineNumber += newlines;
  }
  const bool unfinished = lines.isInLine();
  lines.finish();
  if (unfinished) readers.noteUnfinishedLine();
  return readers.logs(path, demands);
}

std::vector<Log> readFile(const std::string& path, const CpBenchDemands& demands) {
  if (path == "-") return readStream(stdin, path, demands);
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rbe"), std::fclose);
  if (!file) return {unreadable(path, std::strerror(errno))};
  return readStream(file.get(), path, demands);
}

class Collector {
 public:
  explicit Collector(const CpBenchDemands& demands) : demands_(demands) {}

  /// Returns whether `path` is, or leads to, any file.
  bool add(const std::string& path) {
    std::error_code error;
    const auto real = fs::canonical(path, error);
    // This also ends loops of links.
    if (!visited_.insert(path == "-" || error ? path : real.string()).second) return true;
    if (path != "-" && fs::is_directory(path, error)) return addFolder(path);
    for (auto& log : readFile(path, demands_)) logs.push_back(std::move(log));
    return true;
  }

  std::vector<Log> logs;

 private:
  bool addFolder(const std::string& folder) {
    std::vector<std::string> paths;
    std::error_code error;
    for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
      std::error_code ignored;
      // Reading a pipe or a device that nobody named could wait for ever.
      if (entry->path().filename().string().starts_with('.') || entry->is_other(ignored)) continue;
      paths.push_back(entry->path().string());
    }
    std::ranges::sort(paths,
                      [](const auto& a, const auto& b) { return strverscmp(a.c_str(), b.c_str()) < 0; });
    bool found = static_cast<bool>(error);
    if (error) logs.push_back(unreadable(folder, error.message()));
    for (const auto& path : paths) found = add(path) || found;
    return found;
  }

  const CpBenchDemands& demands_;
  std::set<std::string> visited_;
};

}  // namespace

std::vector<Log> readLogs(const std::vector<std::string>& paths, const CpBenchDemands& demands) {
  Collector collector(demands);
  for (const auto& path : paths) {
    if (!collector.add(path)) collector.logs.push_back({path, Unreadable{"is a folder without files"}});
  }
  return std::move(collector.logs);
}

}  // namespace burnin::cli
