#include "workload-images/worker/sdc/tally.hpp"

#include <fmt/core.h>

#include <bit>
#include <cmath>

namespace burnin::worker {
namespace {

constexpr auto kDataCorruption = "DataCorruption";

std::string describe(const WrongProduct& wrong) {
  const auto& [wrongRows, row, element] = wrong.mismatch;
  if (!element) return fmt::format("seed {}, row {}: the row's checksum was miscomputed", wrong.seed, row);
  const auto expected = std::bit_cast<uint64_t>(element->expected);
  const auto actual = std::bit_cast<uint64_t>(element->actual);
  return fmt::format(
      "seed {}, row {}, column {}: expected {:#018x}, got {:#018x}, flipped bits {:#018x}; wrong rows: {}",
      wrong.seed, row, element->column, expected, actual, expected ^ actual, wrongRows);
}

std::optional<Inconclusive> reasonToDoubtAPass(const SdcTally& tally) {
  if (tally.endedEarly) return tally.endedEarly;
  if (tally.devices.empty()) return Inconclusive("NoWork", "the back end offers no device");
  for (const auto& device : tally.devices) {
    if (device.error)
      return Inconclusive("BackendError", fmt::format("{}: {}", device.device, *device.error));
    if (device.products == 0) return Inconclusive("NoWork", device.device + " computed nothing");
  }
  if (tally.faultInjected) return Inconclusive("FaultMissed", "the injected fault went unnoticed");
  return std::nullopt;
}

ResultDocument verdictOn(const SdcTally& tally, uint64_t products, uint64_t wrong) {
  if (wrong == 0) {
    if (const auto doubt = reasonToDoubtAPass(tally)) return doubt->document();
    return {.verdict = Verdict::Passed, .message = fmt::format("all {} products were right", products)};
  }
  if (wrong == products) {
    // A machine that never multiplies correctly would hardly have booted.
    return Inconclusive("BackendUnreliable",
                        "every product was wrong, which points at the library and not at the hardware")
        .document();
  }
  ResultDocument document{.verdict = Verdict::Failed,
                          .reason = kDataCorruption,
                          .message = fmt::format("{} of {} products were wrong", wrong, products)};
  for (const auto& device : tally.devices) {
    if (!device.firstWrong) continue;
    document.findings.push_back({device.device, kDataCorruption, describe(*device.firstWrong)});
  }
  return document;
}

}  // namespace

ResultDocument judgeSdc(const SdcTally& tally) {
  uint64_t products = 0;
  uint64_t wrong = 0;
  for (const auto& device : tally.devices) {
    products += device.products;
    wrong += device.wrongProducts;
  }
  auto document = verdictOn(tally, products, wrong);
  const auto gigaflop = 2 * std::pow(tally.order, 3) * static_cast<double>(products) / 1e9;
  document.measurements = {{"gflopsPerNode", tally.seconds > 0 ? gigaflop / tally.seconds : 0},
                           {"productsChecked", products},
                           {"wrongProducts", wrong},
                           {"seconds", tally.seconds}};
  return document;
}

}  // namespace burnin::worker
