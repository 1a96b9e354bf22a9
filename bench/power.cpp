#include <fmt/core.h>

#include "bench/bench.hpp"
#include "workload-images/worker/sdc/backend.hpp"
#include "workload-images/worker/sdc/sdc.hpp"

namespace burnin::sdc {

bool benchmarkPower(const LoadOptions& options) {
  constexpr double kLeastPercent = 50;
  const Options run{.backend = options.backend, .duration = std::chrono::seconds{options.runSeconds}};
  const auto document = runSdc(run, openBackend(options.backend), Stop{});
  fmt::print("A run of {} s: {}, {}\n\n| GPU | At 95% or more of the power limit |\n|---|---|\n",
             options.runSeconds, nameOf(document.verdict), document.message);
  bool met = document.verdict == Verdict::Passed;
  for (const auto& gpu : document.devices) {
    const auto share = gpu.measurements.find("fullPowerPercent");
    const bool measured = share != gpu.measurements.end();
    fmt::print("| {} | {} |\n", gpu.name, measured ? fmt::format("{:.1f}%", share->second) : "not measured");
    met = met && measured && share->second >= kLeastPercent;
  }
  fmt::print("\n");
  std::fflush(stdout);
  return met;
}

}  // namespace burnin::sdc
