#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "machine/system/files.hpp"
#include "machine/system/process.hpp"
#include "machine/system/stop.hpp"

namespace burnin::worker {

/// A job's one key, in dropbear's format. It identifies the launcher to the nodes and the nodes to it.
/// Everything in this file throws Inconclusive when it cannot be set up.
class SshKey {
 public:
  SshKey(const std::filesystem::path& pemFile, const Stop& stop);

  std::filesystem::path file() const { return folder_.path() / "key"; }
  /// "TYPE BASE64"
  const std::string& publicKey() const { return publicKey_; }

 private:
  ScratchFolder folder_;
  std::string publicKey_;
};

/// Lets a key log in as the current user, for as long as this object lives.
class AuthorizedKey {
 public:
  AuthorizedKey(const std::filesystem::path& home, const std::string& publicKey);
  ~AuthorizedKey();
  AuthorizedKey(const AuthorizedKey&) = delete;
  AuthorizedKey& operator=(const AuthorizedKey&) = delete;

 private:
  std::filesystem::path file_;
  std::string line_;
};

/// Dropbear. Its sessions inherit this container's environment, and `variables` besides.
class SshServer {
 public:
  SshServer(const SshKey& key, uint16_t port, const Environment& variables);

  void throwIfEnded() const;
  std::string logTail() const { return dropbear_.logTail(); }

 private:
  AuthorizedKey authorized_;
  Process dropbear_;
};

/// Dropbear's client, set up to trust `hosts` if they prove that they hold the key.
class SshClient {
 public:
  SshClient(const SshKey& key, const std::vector<std::string>& hosts, uint16_t port);

  /// To be followed by a host and what to run there.
  const Command& command() const { return command_; }

 private:
  ScratchFolder home_;
  Command command_;
};

}  // namespace burnin::worker
