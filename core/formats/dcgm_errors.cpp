// The numbers are those of dcgm_errors.h in DCGM 4.6.

#include "core/formats/dcgm_errors.hpp"

#include <algorithm>
#include <array>

#include "core/formats/lines.hpp"
#include "core/formats/xid.hpp"

namespace burnin {
namespace {

constexpr int64_t kXidError = 101;

constexpr std::array kHardwareErrors{
    4,  7,  8,   52,  57,  58,  79,  80,  81,  83, 103, 105, 106, 111, 118, 132,  // memory, and wrong results
    3,  98, 104, 107, 120,                                                        // PCIe
    13, 15, 70,  71,  109, 115, 116, 119, 121,                                    // NVLink and NVSwitch
    9,  95, 125, 126, 128};  // the InfoROM, the extended diagnostic, and a reset or reboot

constexpr std::array kSetupErrors{18,  20,  21,  22,  23, 24, 25, 26,  28,  29,  47,
                                  48,  55,  60,  61,  68, 72, 74, 78,  82,  117,  // settings and the image
                                  19,  27,  32,  37,  44, 49, 53, 54,  59,  64,  65,
                                  66,  67,  69,  75,  76, 77, 97, 129, 130,  // software and DCGM itself
                                  56,  73,                                   // memory in use
                                  89,  90,  91,  92,  93, 94, 96, 124,       // programs that it starts
                                  108, 112, 122, 123,                        // Fabric Manager and IMEX
                                  113, 114};  // copies over PCIe, which an IOMMU or ACS breaks

struct Wording {
  std::string_view words;
  int64_t errorId;
};

/// The table and old versions print no numbers, and some numbers cover both a fault and a setting.
constexpr auto kWordings = std::to_array<Wording>({
    {"PCIe replay", 3},
    {"double-bit ECC", 4},
    {"uncorrectable ECC error", 57},
    {"ecc_dbe_", 103},
    {"or more retired pages", 7},
    {"retired pages due to DBEs", 8},
    {"together with a DBE", 83},
    {"corrupt InfoROM", 9},
    {"NvLink errors", 13},
    {"uncorrectable NVLink error", 71},
    {"Detected fatal", 15},
    {"over NVLink in a peer", 115},
    {"BER ", 119},
    {"faulty memory elements", 52},
    {"NaN-value", 111},
    {"memory mismatch", 58},
    {"miscompare", 79},
    {"row remapping failed", 80},
    {"row remap limit", 132},
    {"uncontained error", 81},
    {"SRAM Threshold Count exceeded", 118},
    {"fallen off the bus", 120},
    {"requires a reset", 125},
    {"NODE_REBOOT", 126},
    {"Detected XID", kXidError},
    {"Persistence mode", 29},
    {"Cannot open library", 22},
    {"could not be accessed", 18},
    {"Couldn't allocate", 56},
    {"out of memory", 56},
    {"Enforced power limit", 72},
    {"Fabric Manager", 112},
    {"over PCIe in a peer", 113},
    {"internal error", 44},
    // Another process is using the GPU.
    {"busy or unavailable", 25},
    {"memory copy utilization", 25},
});

/// For a failure that nothing else explains: each of these tests checks one thing.
constexpr auto kSetupTests =
    std::to_array<std::string_view>({"Blacklist", "Denylist", "Library", "Permissions", "Persistence",
                                     "Environment", "Graphics Processes", "Fabric Manager"});

}  // namespace

int64_t dcgmErrorIn(std::string_view message) {
  const auto* known =
      std::ranges::find_if(kWordings, [&](const Wording& each) { return hasText(message, each.words); });
  return known == kWordings.end() ? 0 : known->errorId;
}

DcgmBlame blameForDcgm(std::string_view test, int64_t errorId, std::string_view message) {
  // These stand for any CUDA call, and for any counter.
  const bool isVague = errorId == 0 || errorId == 51 || (errorId >= 33 && errorId <= 39);
  if (const auto worded = isVague ? dcgmErrorIn(message) : 0; worded != 0) errorId = worded;
  if (errorId == kXidError) {
    const auto xid = numberIn<uint64_t>(wordAfter(message, "XID "));
    return xid && xidBlamesHardware(*xid) ? DcgmBlame::Hardware : DcgmBlame::Unclear;
  }
  if (std::ranges::count(kHardwareErrors, errorId) > 0) return DcgmBlame::Hardware;
  if (std::ranges::count(kSetupErrors, errorId) > 0) return DcgmBlame::Setup;
  if (errorId != 0) return DcgmBlame::Unclear;
  if (test == "Inforom") return DcgmBlame::Hardware;
  const bool ofSetup = std::ranges::any_of(kSetupTests, [&](auto name) { return hasText(test, name); });
  return ofSetup ? DcgmBlame::Setup : DcgmBlame::Unclear;
}

}  // namespace burnin
