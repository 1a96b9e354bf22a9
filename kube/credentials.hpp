#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "core/api/time.hpp"

namespace burnin::kube {

/// Text that is given in place or kept in a file. A file is read each time, because it may be rotated.
struct Material {
  std::string text;
  std::filesystem::path file;

  std::string read() const;
};

struct Identity {
  std::string token;
  std::string certificate;
  std::string key;
  std::optional<Time> expires;
};

struct ExecPlugin {
  std::string command;
  std::vector<std::string> arguments;
  std::map<std::string, std::string> environment;
  /// The ExecCredential to pass in KUBERNETES_EXEC_INFO.
  std::string info;
};

/// Throws std::runtime_error if the plugin fails, hangs or prints no credential.
Identity runExecPlugin(const ExecPlugin& plugin, const std::stop_token& stop);

struct User {
  Material token;
  Material certificate;
  Material key;
  std::optional<ExecPlugin> exec;
};

/// Who we are to the API server. Safe to share between threads.
class Credentials {
 public:
  explicit Credentials(User user) : user_(std::move(user)) {}

  Identity current(const std::stop_token& stop);

  /// After a 401: the exec plugin runs again, unless it has since `rejected` was issued.
  void forget(const Identity& rejected);

 private:
  User user_;
  std::mutex mutex_;
  std::optional<Identity> fromPlugin_;
};

}  // namespace burnin::kube
