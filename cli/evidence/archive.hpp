#pragma once

#include <archive.h>
#include <archive_entry.h>

#include <map>
#include <memory>
#include <stdexcept>

#include "core/api/time.hpp"

namespace burnin::cli {

/// The bytes of a .tar.gz with one folder. It names no user and no machine.
inline std::string tarball(const std::string& folder, const std::map<std::string, std::string>& files,
                           Time time) {
  std::string bytes;
  const std::unique_ptr<archive, decltype(&archive_write_free)> writer{archive_write_new(),
                                                                       archive_write_free};
  const auto require = [&](la_ssize_t outcome) {
    if (outcome < 0)
      throw std::runtime_error(std::string{"cannot make the archive: "} + archive_error_string(writer.get()));
  };
  const auto append = [](archive* /*writer*/, void* target, const void* data, size_t size) {
    static_cast<std::string*>(target)->append(static_cast<const char*>(data), size);
    return static_cast<la_ssize_t>(size);
  };
  require(archive_write_add_filter_gzip(writer.get()));
  require(archive_write_set_format_pax_restricted(writer.get()));
  require(archive_write_set_bytes_in_last_block(writer.get(), 1));
  require(archive_write_open(writer.get(), &bytes, nullptr, append, nullptr));
  for (const auto& [name, content] : files) {
    const std::unique_ptr<archive_entry, decltype(&archive_entry_free)> entry{archive_entry_new(),
                                                                              archive_entry_free};
    archive_entry_set_pathname(entry.get(), std::string{folder}.append("/").append(name).c_str());
    archive_entry_set_mode(entry.get(), AE_IFREG | 0644U);
    archive_entry_set_size(entry.get(), std::ssize(content));
    archive_entry_set_mtime(entry.get(), time.time_since_epoch() / std::chrono::seconds{1}, 0);
    require(archive_write_header(writer.get(), entry.get()));
    require(archive_write_data(writer.get(), content.data(), content.size()));
  }
  require(archive_write_close(writer.get()));
  return bytes;
}

}  // namespace burnin::cli
