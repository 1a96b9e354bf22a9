#pragma once

#include <set>
#include <string>
#include <string_view>

namespace burnin {

/// What NCCL says of its paths between nodes, under NCCL_DEBUG=INFO and in any program's output.
struct NcclNetwork {
  /// The ports that a rank lists as its own, such as mlx5_0:1.
  struct Ports {
    std::set<std::string> names;
    bool infiniBand = false;

    auto operator<=>(const Ports&) const = default;
  };

  /// Whether it said which network it uses.
  bool named = false;
  /// The first line in which a rank says that its network is TCP; empty if none does.
  std::string tcpLine;
  bool efa = false;
  /// Each different list, up to a limit.
  std::set<Ports> ports;
  /// The first line which shows that ranks reach each other through that network, and not through NVLink.
  std::string crossingLine;
  bool multiNodeNvlink = false;

  bool usesOnlyNvlink() const { return multiNodeNvlink && crossingLine.empty(); }

  void read(std::string_view line);
};

}  // namespace burnin
