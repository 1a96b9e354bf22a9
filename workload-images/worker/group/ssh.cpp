#include "workload-images/worker/group/ssh.hpp"

#include <fmt/core.h>
#include <pwd.h>
#include <unistd.h>

#include "core/api/reasons.hpp"
#include "workload-images/worker/bundle.hpp"
#include "workload-images/worker/report.hpp"

namespace burnin::worker {
namespace {

namespace fs = std::filesystem;

std::string tool(const std::string& name) {
  const auto path = bundledProgram(name);
  if (!path) throw Inconclusive(reasons::kSshUnavailable, name + " is neither beside the worker nor on PATH");
  return *path;
}

void runKeyTool(const Command& command, const fs::path& pemFile, const Stop& stop, LineHandler onLine = {}) {
  const Process process(command, std::move(onLine));
  if (!process.awaitExit(stop).succeeded()) {
    throw Inconclusive(reasons::kSshUnavailable,
                       fmt::format("cannot read {} as an SSH private key", pemFile.string()),
                       process.logTail());
  }
}

// Dropbear looks for authorized_keys there and nowhere else.
fs::path homeOfThisUser() {
  const passwd* user = getpwuid(geteuid());
  if (user == nullptr) {
    throw Inconclusive(reasons::kSshUnavailable,
                       fmt::format("user {} has no entry in /etc/passwd", geteuid()));
  }
  return user->pw_dir;
}

Command serverCommand(const SshKey& key, uint16_t port, const Environment& variables) {
  // In the foreground, logging to stderr, keeping the environment; no passwords and no forwarding.
  return {{tool("dropbear"), "-F", "-E", "-e", "-s", "-j", "-k", "-p", std::to_string(port), "-r", key.file(),
           "-P", key.file().replace_filename("dropbear.pid")},
          variables};
}

}  // namespace

SshKey::SshKey(const fs::path& pemFile, const Stop& stop) {
  runKeyTool({{tool("dropbearconvert"), "openssh", "dropbear", fs::absolute(pemFile), file()}}, pemFile,
             stop);
  runKeyTool({{tool("dropbearkey"), "-y", "-f", file()}}, pemFile, stop, [this](std::string_view line) {
    const auto words = wordsOf(line);
    if (words.size() >= 2 && words[1].starts_with("AAAA"))
      publicKey_ = fmt::format("{} {}", words[0], words[1]);
  });
  if (publicKey_.empty()) throw Inconclusive(reasons::kSshUnavailable, "dropbearkey printed no public key");
}

AuthorizedKey::AuthorizedKey(const fs::path& home, const std::string& publicKey)
    : file_(home / ".ssh/authorized_keys"), line_(publicKey + " gpu-burnin\n") {
  try {
    if (fs::create_directories(file_.parent_path()))
      fs::permissions(file_.parent_path(), fs::perms::owner_all);
    writeFile(file_, line_ + (fs::exists(file_) ? readFile(file_) : ""));
    fs::permissions(file_, fs::perms::owner_read | fs::perms::owner_write);
  } catch (const std::system_error& error) {
    throw Inconclusive(reasons::kSshUnavailable,
                       fmt::format("cannot authorize the job's key: {}", error.what()));
  }
}

AuthorizedKey::~AuthorizedKey() {
  try {
    auto keys = readFile(file_);
    const auto position = keys.find(line_);
    if (position != std::string::npos) writeFile(file_, keys.erase(position, line_.size()));
  } catch (const std::system_error& error) {
    printLine(fmt::format("the job's key stays authorized: {}", error.what()));
  }
}

SshServer::SshServer(const SshKey& key, uint16_t port, const Environment& variables)
    : authorized_(homeOfThisUser(), key.publicKey()), dropbear_(serverCommand(key, port, variables)) {}

void SshServer::throwIfEnded() const {
  if (const auto& status = dropbear_.exitStatus()) {
    const bool portIsTaken = hasText(logTail(), "Address already in use");
    throw Inconclusive(portIsTaken ? reasons::kPortInUse : reasons::kSshUnavailable,
                       "the SSH server " + (portIsTaken ? "found its port taken" : status->describe()),
                       logTail());
  }
}

SshClient::SshClient(const SshKey& key, const std::vector<std::string>& hosts, uint16_t port)
    : command_{{tool("dbclient"), "-p", std::to_string(port), "-i", key.file()}, {{"HOME", home_.path()}}} {
  std::string knownHosts;
  for (const auto& host : hosts) knownHosts += fmt::format("{} {}\n", host, key.publicKey());
  fs::create_directory(home_.path() / ".ssh");
  writeFile(home_.path() / ".ssh/known_hosts", knownHosts);
}

}  // namespace burnin::worker
