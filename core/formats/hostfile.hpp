#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace burnin {

/// True for a DNS name or an IPv4 address. Neither can be taken for an option or mean anything to a shell.
bool isHostName(std::string_view text);

/// The hosts of an MPI hostfile ("name slots=8" or "name:8"), in order.
/// Throws std::invalid_argument for a wrong or repeated name, and when there is none.
std::vector<std::string> parseHostfile(std::string_view text);

/// In Open MPI's spelling.
std::string formatHostfile(const std::vector<std::string>& hosts, int slots);

}  // namespace burnin
