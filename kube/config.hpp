#pragma once

#include "kube/credentials.hpp"
#include "kube/url.hpp"

namespace burnin::kube {

struct Server {
  Url url;
  /// The name that its certificate must have.
  std::string tlsName;
  /// Empty for the system's roots.
  Material authority;
  bool verify = true;
};

struct Config {
  Server server;
  User user;
  std::string defaultNamespace = "default";
};

/// Takes the first of: `kubeconfig`, $KUBECONFIG, the pod's service account, ~/.kube/config.
/// An empty `context` means the current one. Throws, naming the file and what is wrong with it.
Config loadConfig(const std::string& kubeconfig, const std::string& context);

}  // namespace burnin::kube
