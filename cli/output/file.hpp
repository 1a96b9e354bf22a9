#pragma once

#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>

#include "cli/command.hpp"
#include "cli/output/console.hpp"

namespace burnin::cli {

inline UsageError cannotWrite(const std::string& path, int error) {
  return UsageError{printable("cannot write " + path + ": " + std::strerror(error))};
}

/// To be called before long work whose outcome goes to `path`. It changes nothing.
inline void requireWritable(const std::string& path) {
  std::error_code absent;
  if (std::filesystem::is_directory(path, absent)) throw cannotWrite(path, EISDIR);
  const auto folder = std::filesystem::absolute(path).parent_path();
  if (access(std::filesystem::exists(path, absent) ? path.c_str() : folder.c_str(), W_OK) != 0)
    throw cannotWrite(path, errno);
}

/// "-" is standard output.
inline void writeFile(const std::string& path, std::string_view bytes) {
  auto* file = path == "-" ? stdout : std::fopen(path.c_str(), "wb");
  if (file == nullptr) throw cannotWrite(path, errno);
  const bool isWhole = std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size();
  if (file != stdout && (std::fclose(file) != 0 || !isWhole)) throw cannotWrite(path, errno);
}

}  // namespace burnin::cli
