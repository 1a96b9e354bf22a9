#pragma once

#include <string>

namespace burnin::kube {

struct Url {
  std::string scheme;
  /// An IPv6 address has no brackets here.
  std::string host;
  std::string port;
  /// Without a trailing slash.
  std::string path;

  std::string authority() const;
};

/// Throws std::invalid_argument unless `text` has a scheme and a host.
Url parseUrl(const std::string& text);

std::string escapeQueryValue(const std::string& value);

}  // namespace burnin::kube
