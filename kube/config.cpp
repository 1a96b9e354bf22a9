#include "kube/config.hpp"

#include <fmt/format.h>
#include <yaml-cpp/yaml.h>
#include <nlohmann/json.hpp>

#include <cstdlib>
#include <sstream>

namespace burnin::kube {
namespace {

namespace fs = std::filesystem;

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

std::string textAt(const YAML::Node& node, const std::string& key) {
  const auto value = node[key];
  return value && !value.IsNull() ? value.as<std::string>() : "";
}

std::string decodeBase64(const std::string& text, const std::string& key) {
  const auto bytes = YAML::DecodeBase64(text);
  if (bytes.empty() && !text.empty()) throw std::runtime_error(key + " is not base64");
  return {bytes.begin(), bytes.end()};
}

std::string encodeBase64(const std::string& text) {
  return YAML::EncodeBase64(reinterpret_cast<const unsigned char*>(text.data()), text.size());
}

/// A cluster, user or context, and the folder that its paths are relative to.
struct Entry {
  YAML::Node settings;
  fs::path folder;

  std::string text(const std::string& key) const { return textAt(settings, key); }
  fs::path path(const std::string& key) const { return text(key).empty() ? fs::path{} : folder / text(key); }

  Material material(const std::string& key) const {
    const auto data = decodeBase64(text(key + "-data"), key + "-data");
    return data.empty() ? Material{.file = path(key)} : Material{.text = data};
  }

  void refuse(std::initializer_list<const char*> keys) const {
    for (const auto* key : keys) {
      if (settings[key]) throw std::runtime_error(fmt::format("{} is not supported", key));
    }
  }
};

/// Of several files, the first to define a name wins.
Entry entryNamed(const std::vector<Entry>& files, const std::string& kind, const std::string& name) {
  for (const auto& file : files) {
    for (const auto& entry : file.settings[kind + "s"]) {
      if (textAt(entry, "name") == name && entry[kind]) return {entry[kind], file.folder};
    }
  }
  throw std::runtime_error(fmt::format("there is no {} named '{}'", kind, name));
}

Server readServer(const Entry& cluster) {
  cluster.refuse({"proxy-url"});
  Server server{.url = parseUrl(cluster.text("server")),
                .tlsName = cluster.text("tls-server-name"),
                .authority = cluster.material("certificate-authority"),
                .verify = !cluster.settings["insecure-skip-tls-verify"].as<bool>(false)};
  if (server.url.scheme != "https") throw std::runtime_error("the server must be an https:// URL");
  if (server.url.port.empty()) server.url.port = "443";
  if (server.tlsName.empty()) server.tlsName = server.url.host;
  return server;
}

ExecPlugin readExecPlugin(const Entry& exec, const Entry& cluster) {
  ExecPlugin plugin{.command = exec.text("command")};
  if (plugin.command.find('/') != std::string::npos) plugin.command = exec.path("command");
  for (const auto& argument : exec.settings["args"]) plugin.arguments.push_back(argument.as<std::string>());
  for (const auto& variable : exec.settings["env"]) {
    plugin.environment[textAt(variable, "name")] = textAt(variable, "value");
  }
  nlohmann::json info{{"apiVersion", exec.text("apiVersion")},
                      {"kind", "ExecCredential"},
                      {"spec", {{"interactive", false}}}};
  if (exec.settings["provideClusterInfo"].as<bool>(false)) {
    info["spec"]["cluster"] = {
        {"server", cluster.text("server")},
        {"certificate-authority-data", encodeBase64(cluster.material("certificate-authority").read())}};
  }
  plugin.info = info.dump();
  return plugin;
}

User readUser(const Entry& entry, const Entry& cluster) {
  entry.refuse({"auth-provider", "username", "as"});
  User user{.token = {entry.text("token"), entry.path("tokenFile")},
            .certificate = entry.material("client-certificate"),
            .key = entry.material("client-key")};
  if (const auto exec = entry.settings["exec"]; exec && exec.IsMap()) {
    user.exec = readExecPlugin({exec, entry.folder}, cluster);
  }
  return user;
}

Config fromKubeconfigs(const std::vector<fs::path>& paths, std::string contextName) {
  try {
    std::vector<Entry> files;
    for (const auto& path : paths) {
      files.push_back({YAML::Load(Material{.file = path}.read()), fs::absolute(path).parent_path()});
      if (!files.back().settings.IsMap()) throw std::runtime_error("it is not a YAML mapping");
      if (contextName.empty()) contextName = files.back().text("current-context");
    }
    if (contextName.empty()) throw std::runtime_error("it has no current-context; pass --context");
    const auto context = entryNamed(files, "context", contextName);
    const auto cluster = entryNamed(files, "cluster", context.text("cluster"));
    Config config{readServer(cluster), readUser(entryNamed(files, "user", context.text("user")), cluster)};
    if (!context.text("namespace").empty()) config.defaultNamespace = context.text("namespace");
    // A missing file is a mistake to report now, not an outage to wait out.
    for (const auto& material :
         {config.server.authority, config.user.token, config.user.certificate, config.user.key}) {
      material.read();
    }
    return config;
  } catch (const std::exception& error) {
    const std::vector<std::string> names{paths.begin(), paths.end()};
    throw std::runtime_error(fmt::format("kubeconfig {}: {}", fmt::join(names, ":"), error.what()));
  }
}

Config fromServiceAccount(const std::string& host) {
  const fs::path folder = "/var/run/secrets/kubernetes.io/serviceaccount";
  return {.server = {.url = {"https", host, environment("KUBERNETES_SERVICE_PORT")},
                     .tlsName = host,
                     .authority = {.file = folder / "ca.crt"}},
          .user = {.token = {.file = folder / "token"}},
          .defaultNamespace = Material{.file = folder / "namespace"}.read()};
}

}  // namespace

Config loadConfig(const std::string& kubeconfig, const std::string& context) {
  if (!kubeconfig.empty()) return fromKubeconfigs({kubeconfig}, context);
  std::vector<fs::path> listed;
  std::istringstream list{environment("KUBECONFIG")};
  for (std::string path; std::getline(list, path, ':');) {
    if (!path.empty()) listed.emplace_back(path);
  }
  // As for kubectl, a list may name files that are absent.
  if (std::ranges::any_of(listed, [](const fs::path& path) { return fs::exists(path); })) {
    std::erase_if(listed, [](const fs::path& path) { return !fs::exists(path); });
  }
  if (!listed.empty()) return fromKubeconfigs(listed, context);
  if (const auto host = environment("KUBERNETES_SERVICE_HOST"); !host.empty())
    return fromServiceAccount(host);
  return fromKubeconfigs({fs::path{environment("HOME")} / ".kube/config"}, context);
}

}  // namespace burnin::kube
