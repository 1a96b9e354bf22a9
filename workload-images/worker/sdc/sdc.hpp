#pragma once

#include <functional>
#include <string_view>

#include "core/api/result_document.hpp"
#include "machine/system/stop.hpp"
#include "workload-images/worker/sdc/options.hpp"

namespace burnin::sdc {

struct Backend;

struct Listener {
  std::function<void(std::string_view)> onProgress = [](std::string_view /*line*/) {};
  /// Hears of the first wrong answer at once, in case the run never gets to its end.
  std::function<void(const ResultDocument&)> onFailure = [](const ResultDocument& /*document*/) {};
};

/// Runs the chosen kernels on all devices at once, and checks every result. Returns even if one hangs.
ResultDocument runSdc(const Options& options, Backend backend, const Stop& stop,
                      const Listener& listener = {});

/// The same on the back end that the options name. Throws Inconclusive if it cannot start.
ResultDocument runSdc(const Options& options, const Stop& stop, const Listener& listener);

}  // namespace burnin::sdc
