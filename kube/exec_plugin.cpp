#include <utility>  // Asio 1.74 uses std::exchange without including it.

#include <boost/asio/read.hpp>
#include <boost/process/args.hpp>
#include <boost/process/async_pipe.hpp>
#include <boost/process/child.hpp>
#include <boost/process/env.hpp>
#include <boost/process/exe.hpp>
#include <boost/process/io.hpp>
#include <boost/process/search_path.hpp>

#include "core/api/json_fields.hpp"
#include "kube/credentials.hpp"

namespace burnin::kube {
namespace {

namespace process = boost::process;

constexpr std::chrono::minutes kPluginTimeLimit{1};
constexpr size_t kMaxOutputBytes = size_t{1} << 20U;

std::string outputOf(const ExecPlugin& plugin, const std::stop_token& stop) {
  const bool isPath = plugin.command.find('/') != std::string::npos;
  const auto program = isPath ? plugin.command : process::search_path(plugin.command).string();
  if (program.empty()) throw std::runtime_error("it is not on PATH");
  process::environment environment = boost::this_process::environment();
  // Its operator[] reads past the end of a variable that is shorter than the name.
  for (const auto& [name, value] : plugin.environment) environment.set(name, value);
  environment.set("KUBERNETES_EXEC_INFO", plugin.info);

  boost::asio::io_context io;
  process::async_pipe pipe{io};
  process::child child{process::exe = program, process::args = plugin.arguments, environment,
                       (process::std_in < process::null), (process::std_out > pipe)};
  std::string output;
  bool ended = false;
  boost::asio::async_read(
      pipe, boost::asio::dynamic_buffer(output, kMaxOutputBytes),
      [&](const auto& error, size_t /*bytes*/) { ended = error == boost::asio::error::eof; });
  const std::stop_callback interrupt{stop, [&] { io.stop(); }};
  io.run_for(kPluginTimeLimit);
  if (!ended) throw std::runtime_error("it did not finish within a minute and 1 MiB of output");
  child.wait();
  if (child.exit_code() != 0) throw std::runtime_error("it exited with " + std::to_string(child.exit_code()));
  return output;
}

}  // namespace

Identity runExecPlugin(const ExecPlugin& plugin, const std::stop_token& stop) {
  try {
    // A parse error would quote the output, which may hold a secret.
    const auto credential = nlohmann::json::parse(outputOf(plugin, stop), nullptr, false);
    const auto& status = member(credential, "status");
    Identity identity{field<std::string>(status, "token"),
                      field<std::string>(status, "clientCertificateData"),
                      field<std::string>(status, "clientKeyData"), timeField(status, "expirationTimestamp")};
    if (identity.token.empty() && identity.key.empty())
      throw std::runtime_error("it printed no ExecCredential");
    return identity;
  } catch (const std::exception& error) {
    throw std::runtime_error("exec plugin " + plugin.command + " failed: " + error.what());
  }
}

}  // namespace burnin::kube
