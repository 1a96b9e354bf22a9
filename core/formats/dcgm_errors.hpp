#pragma once

#include <cstdint>
#include <string_view>

namespace burnin {

/// What a failure of DCGM's says about the node, the gravest first.
enum class DcgmBlame {
  Hardware,
  /// Healthy nodes can give it too, or it is not known. Only like nodes can tell.
  Unclear,
  /// A setting, the environment, DCGM itself or an interruption.
  Setup,
};

/// DCGM's number for the error that `message` is of, if its words are known; otherwise 0.
int64_t dcgmErrorIn(std::string_view message);

/// `errorId` is 0 where DCGM printed none.
DcgmBlame blameForDcgm(std::string_view test, int64_t errorId, std::string_view message);

}  // namespace burnin
