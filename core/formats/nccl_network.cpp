#include "core/formats/nccl_network.hpp"

#include "core/api/text.hpp"
#include "core/formats/lines.hpp"
#include "core/formats/log_status.hpp"

namespace burnin {
namespace {

constexpr size_t kMaxPortLists = 256;

/// The words read like "[0]mlx5_0:1/IB", "[1]mlx5_1:1/IB/SHARP" or, in a merged device, "mlx5_2:1/RoCE}".
NcclNetwork::Ports portsListedIn(std::string_view list) {
  NcclNetwork::Ports ports;
  bool roce = false;
  for (auto word : wordsOf(list)) {
    if (!hasText(word, "/IB") && !hasText(word, "/RoCE")) continue;
    roce = roce || hasText(word, "/RoCE");
    word = word.substr(0, word.find('/'));
    ports.names.emplace(word.substr(word.rfind(']') + 1));
  }
  ports.infiniBand = !roce;
  return ports;
}

}  // namespace

void NcclNetwork::read(std::string_view line) {
  if (!hasText(line, "NCCL INFO")) return;
  const auto network = wordAfter(line, "Using network ");
  const auto channel = wordAfter(line, " via NET/");
  // The libfabric plugin keeps its name, whichever provider it has found.
  const auto provider = hasText(line, "NET/OFI Selected") ? wordAfter(line, "rovider is ") : "";
  if (!network.empty() || !channel.empty()) named = true;
  if (provider.starts_with("efa")) efa = true;
  const bool isTcp = network == "Socket" || channel.starts_with("Socket/") || provider.starts_with("tcp") ||
                     provider.starts_with("sockets");
  if (isTcp && tcpLine.empty()) tcpLine = head(line, kQuotedBytes);

  // The list ends at the semicolon. Without one, another rank's output has cut it short.
  const auto list = textAfter(line, "NET/IB : Using");
  if (hasText(list, ";") && !hasText(list, "NCCL INFO") && ports.size() < kMaxPortLists) {
    if (auto listed = portsListedIn(list); !listed.names.empty()) ports.insert(std::move(listed));
  }

  // NCCL counts all of an NVLink domain as one node.
  const bool crosses = !channel.empty() || numberIn<int>(wordAfter(line, " nNodes ")) > 1;
  if (crosses && crossingLine.empty()) crossingLine = head(line, kQuotedBytes);
  if (wordAfter(line, " MNNVL ") == "1") multiNodeNvlink = true;
}

}  // namespace burnin
