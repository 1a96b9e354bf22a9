#include "machine/system/files.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <system_error>

#include "machine/system/environment.hpp"

namespace burnin {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void failTo(const std::string& action, const fs::path& path) {
  throw std::system_error(errno, std::generic_category(), "cannot " + action + " " + path.string());
}

}  // namespace

std::string readFile(const fs::path& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) failTo("read", path);
  std::ostringstream content;
  content << file.rdbuf();
  return content.str();
}

void writeFile(const fs::path& path, std::string_view content) {
  std::ofstream file(path, std::ios::binary);
  if (!(file << content).flush()) failTo("write", path);
}

void replaceFile(const fs::path& path, std::string_view content) {
  // Two processes may replace one file at once.
  const auto draft = path.string() + ".draft" + std::to_string(getpid());
  writeFile(draft, content);
  fs::rename(draft, path);
}

std::optional<fs::path> findOnPath(const std::string& program) {
  std::istringstream folders(variableOrEmpty("PATH"));
  for (std::string folder; std::getline(folders, folder, ':');) {
    const auto candidate = fs::path{folder} / program;
    if (access(candidate.c_str(), X_OK) == 0 && !fs::is_directory(candidate)) return fs::absolute(candidate);
  }
  return std::nullopt;
}

bool canOpenDevice(const fs::path& device) {
  const int descriptor = open(device.c_str(), O_RDWR | O_CLOEXEC);
  return descriptor >= 0 && close(descriptor) == 0;
}

ScratchFolder::ScratchFolder() {
  auto name = (fs::temp_directory_path() / "burnin-XXXXXX").string();
  if (mkdtemp(name.data()) == nullptr) failTo("create", name);
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace burnin
