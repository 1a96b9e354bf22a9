#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace burnin {

/// Both throw std::system_error, which names the file.
std::string readFile(const std::filesystem::path& path);
void writeFile(const std::filesystem::path& path, std::string_view content);

/// Like writeFile, but a writer that is killed leaves no half of the content.
void replaceFile(const std::filesystem::path& path, std::string_view content);

std::optional<std::filesystem::path> findOnPath(const std::string& program);

/// Tries it for reading and writing, since a pod can see devices that its cgroup does not let it open.
bool canOpenDevice(const std::filesystem::path& device);

/// A new private folder, removed with its content at the end.
class ScratchFolder {
 public:
  ScratchFolder();
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace burnin
