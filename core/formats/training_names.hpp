#pragma once

#include <array>
#include <chrono>
#include <string_view>

/// The words that the training test's kind, its worker and `burnin reference` share.
namespace burnin::training {

inline constexpr std::array<std::string_view, 7> kModels{"Llama",  "GPT",  "BERT", "LSTM",
                                                         "ResNet", "DLRM", "GEMM"};
inline constexpr std::array<std::string_view, 5> kSizes{"Tiny", "Small", "Medium", "Large", "Fill"};
inline constexpr std::array<std::string_view, 5> kPrecisions{"FP32", "TF32", "FP16", "BF16", "FP8"};
inline constexpr std::array<std::string_view, 2> kModes{"Concurrent", "Distributed"};
inline constexpr std::array<std::string_view, 5> kFaults{"bitflip", "weight-flip", "stray-flip", "nan",
                                                         "slow"};

/// The parameters of a run that make up the key of its fingerprints.
inline constexpr std::array<const char*, 7> kKeyParts{"hardware", "driver", "software",           "model",
                                                      "mode",     "seed",   "fingerprintInterval"};

/// Of a test that gives neither steps nor a duration.
inline constexpr std::chrono::minutes kDuration{5};

/// In a launcher's finding, it joins a device to the node of the group that has it: gpu3@node7.
inline constexpr char kDeviceOnNode = '@';

/// The reference NAME is the ConfigMap of this prefix and NAME, which holds the file NAME.json.
inline constexpr const char* kReferencePrefix = "burnin-reference-";

}  // namespace burnin::training
