#include "cli/input/source.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <memory>
#include <utility>

#include "cli/command.hpp"
#include "cli/output/console.hpp"

namespace burnin::cli {

Source readSource(const std::string& path, size_t maxMebibytes) {
  const bool piped = path == "-";
  Source source{.name = piped ? "standard input" : printable(path)};
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> opened(
      piped ? nullptr : std::fopen(path.c_str(), "rbe"), std::fclose);
  auto* file = piped ? stdin : opened.get();
  const size_t limit = maxMebibytes << 20U;
  const auto tooLarge = [&] {
    return UsageError(fmt::format("{} is larger than the limit of {} MiB", source.name, maxMebibytes));
  };
  if (struct stat facts{}; file != nullptr && fstat(fileno(file), &facts) == 0 && S_ISREG(facts.st_mode)) {
    if (std::cmp_greater(facts.st_size, limit)) throw tooLarge();
    source.bytes.reserve(static_cast<size_t>(facts.st_size));
  }
  std::array<char, size_t{64} << 10U> chunk{};
  for (size_t got = chunk.size(); file != nullptr && got == chunk.size();) {
    got = std::fread(chunk.data(), 1, chunk.size(), file);
    if (source.bytes.size() + got > limit) throw tooLarge();
    source.bytes.append(chunk.data(), got);
  }
  if (file == nullptr || std::ferror(file) != 0) {
    throw UsageError(fmt::format("cannot read {}: {}", source.name, std::strerror(errno)));
  }
  return source;
}

}  // namespace burnin::cli
