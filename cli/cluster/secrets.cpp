#include "cli/cluster/secrets.hpp"

#include <re2/re2.h>
#include <nlohmann/json.hpp>

#include "core/spec/spec_secrets.hpp"
#include "kube/document.hpp"

namespace burnin::cli {
namespace {

/// NCCL_IB_HCA, for one, names a port that may be at fault.
bool isPrivate(std::string_view name, std::string_view value) {
  static const RE2 kTuning{"(NCCL|UCX|OMPI|PMIX|FI|CUDA|CUBLAS|NVIDIA|NVSHMEM|HPL|OMP|TORCH|LD)_.*|PATH"};
  return !RE2::FullMatch(std::string{name}, kTuning) || looksSecret(name, value);
}

}  // namespace

Secrets privateValuesOf(const kube::Element& spec) {
  try {
    return secretsOf(spec.copy(), isPrivate);
  } catch (const std::length_error&) {
    // No test of such a campaign has run.
    return {};
  }
}

}  // namespace burnin::cli
