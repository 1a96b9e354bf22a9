#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Reads sysfs, /proc and cgroups. Devices come and go, and drivers refuse to tell what they lack, so nothing
// here throws: what cannot be read is empty.
namespace burnin {

/// Sorted by name.
std::vector<std::filesystem::path> entriesOf(const std::filesystem::path& folder);

/// Those named `stem` and a number, such as node0.
std::vector<std::filesystem::path> numberedEntriesOf(const std::filesystem::path& folder,
                                                     std::string_view stem);

bool isPresent(const std::filesystem::path& path);

/// With all links followed.
std::filesystem::path resolved(const std::filesystem::path& path);

std::string firstWordOf(const std::filesystem::path& file);

/// Its printable words, with one space between them.
std::string firstLineOf(const std::filesystem::path& file);

std::optional<uint64_t> countIn(const std::filesystem::path& file);

/// The number after the word `label`, in a table such as meminfo.
std::optional<uint64_t> countIn(const std::filesystem::path& file, std::string_view label);

/// All that the kernel's log still holds. Throws std::system_error, as it does without CAP_SYSLOG.
std::string readKernelLog();

}  // namespace burnin
