#pragma once

#include <functional>
#include <string>
#include <vector>

#include "workload-images/worker/group/node_facts.hpp"
#include "workload-images/worker/group/ssh.hpp"

namespace burnin::worker {

/// The launcher's hold on the nodes of a job. However the job ends, they are released with this object.
class Group {
 public:
  /// `checkpoint` is called while waiting, and ends the wait by throwing.
  Group(std::vector<std::string> hosts, const SshKey& key, uint16_t sshPort,
        std::function<void()> checkpoint);
  ~Group();
  Group(const Group&) = delete;
  Group& operator=(const Group&) = delete;

  /// Waits until every node answers, and returns what each offers, in the order of the hosts.
  /// Throws Inconclusive, naming the node, when one lacks its devices.
  std::vector<NodeFacts> assemble(int devices) const;

  /// Copies `file`, whose name is a plain word, into groupFolder() on every node.
  void distribute(const std::filesystem::path& file) const;

  /// Runs `burnin-worker peer WORDS` on all nodes at once, each with its own of `inputs`, and returns their
  /// answers. `work` is how long it takes. Throws Inconclusive, naming a node that cannot.
  std::vector<std::string> ask(const std::string& words, const std::vector<std::string>& inputs,
                               Duration work = {}) const;

  const std::vector<std::string>& hosts() const { return hosts_; }
  const SshClient& client() const { return client_; }

 private:
  /// `burnin-worker peer WORDS`, on each host.
  std::vector<Command> peerCommands(const std::vector<std::string>& hosts, const std::string& words) const;

  std::vector<std::string> hosts_;
  SshClient client_;
  std::function<void()> checkpoint_;
};

/// The pods of an Indexed Job behind a headless Service.
std::vector<std::string> indexedJobHosts(const std::string& job, const std::string& domain, int nodes);

}  // namespace burnin::worker
