#include "machine/system/kernel_files.hpp"

#include <fmt/format.h>
#include <sys/klog.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <system_error>

#include "core/formats/lines.hpp"

namespace burnin {

namespace fs = std::filesystem;

std::vector<fs::path> entriesOf(const fs::path& folder) {
  std::vector<fs::path> entries;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator{};
       entry.increment(error)) {
    entries.push_back(entry->path());
  }
  std::ranges::sort(entries);
  return entries;
}

std::vector<fs::path> numberedEntriesOf(const fs::path& folder, std::string_view stem) {
  auto entries = entriesOf(folder);
  std::erase_if(entries, [&](const fs::path& entry) {
    const auto name = entry.filename().string();
    return !name.starts_with(stem) || !numberIn<unsigned>(name.substr(stem.size()));
  });
  return entries;
}

bool isPresent(const fs::path& path) {
  std::error_code error;
  return fs::exists(path, error);
}

fs::path resolved(const fs::path& path) {
  std::error_code error;
  return fs::canonical(path, error);
}

std::string firstWordOf(const fs::path& file) {
  std::string word;
  std::ifstream(file) >> word;
  return word;
}

std::string firstLineOf(const fs::path& file) {
  std::string line;
  std::getline(std::ifstream(file), line);
  std::ranges::replace_if(line, [](unsigned char each) { return each < ' ' || each > '~'; }, ' ');
  return fmt::format("{}", fmt::join(wordsOf(line), " "));
}

std::optional<uint64_t> countIn(const fs::path& file) { return numberIn<uint64_t>(firstWordOf(file)); }

std::optional<uint64_t> countIn(const fs::path& file, std::string_view label) {
  std::ifstream table(file);
  for (std::string word; table >> word;) {
    if (word == label && table >> word) return numberIn<uint64_t>(word);
  }
  return std::nullopt;
}

std::string readKernelLog() {
  constexpr int kReadAll = 3;
  constexpr int kSizeOfBuffer = 10;
  constexpr int kMostBytes = 64 << 20;
  const auto orThrow = [](int result) {
    if (result < 0) throw std::system_error(errno, std::generic_category(), "cannot read the kernel's log");
    return result;
  };
  // Each line gains its level and time on the way out.
  const int room = 2 * std::min(orThrow(klogctl(kSizeOfBuffer, nullptr, 0)), kMostBytes / 2);
  std::string log(room, '\0');
  log.resize(orThrow(klogctl(kReadAll, log.data(), room)));
  return log;
}

}  // namespace burnin
