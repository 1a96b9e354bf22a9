#pragma once

#include <filesystem>

#include "workload-images/worker/group/ssh.hpp"

namespace burnin::worker {

/// This pod's part in a multi-node job: it serves SSH from construction on.
class Node {
 public:
  Node(int devices, const SshKey& key, uint16_t sshPort);

  /// Waits for the launcher's word, then reports on this node.
  ResultDocument serveUntilReleased(const Stop& stop) const;

  /// Passed if the node still has its devices.
  ResultDocument report(const Stop& stop) const;

  void throwIfUnreachable() const { server_.throwIfEnded(); }

 private:
  int devices_;
  Clock::time_point started_ = Clock::now();
  SshServer server_;
};

/// Where every node keeps what the launcher sent for the ranks.
std::filesystem::path groupFolder();

/// What `check` throws as Inconclusive also becomes this node's own report, so that its partners can go on
/// without it.
void keepingRefusal(const std::function<void()>& check);

/// Turns what the launcher sent into what it gets back.
using Question = std::function<std::string(const std::string& input, const Stop& stop)>;

/// The parameter of a node's document that holds its answer.
inline constexpr auto kAnswer = "answer";

/// What the launcher runs on a node over SSH.
void storeGroupInput(const std::string& name, std::istream& input);
ResultDocument answerLauncher(const Question& question, std::istream& input, const Stop& stop);
void releaseThisNode();

}  // namespace burnin::worker
