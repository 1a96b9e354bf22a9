#include "cli/cluster/secrets.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "kube/document.hpp"

namespace burnin::cli {
namespace {

constexpr std::string_view kMark = "[hidden]";
/// A shorter value, such as 1 or INFO, is a setting, and hiding it would garble the evidence.
constexpr size_t kShortestSecret = 6;

/// A library's setting is not hidden: NCCL_IB_HCA, for one, names a port that may be at fault.
bool isTuning(const std::string& name) {
  static const RE2 kFamilies{"(NCCL|UCX|OMPI|PMIX|FI|CUDA|CUBLAS|NVIDIA|NVSHMEM|HPL|OMP|TORCH|LD)_.*|PATH"};
  static const RE2 kTelling{"KEY|TOKEN|SECRET|PASS|CREDENTIAL|AUTH"};
  return RE2::FullMatch(name, kFamilies) && !RE2::PartialMatch(name, kTelling);
}

/// A value from a Secret is in no spec, so only its form or its label can give it away.
void hideCredentials(std::string& text) {
  static const RE2 kLabelled{
      R"((?i)((?:token|secret|passw(?:or)?d|(?:api|access|private|[a-z]_)-?key)["']?\s*[=:]\s*["']?|--(?:token|password|api-key)\s+|\bbearer\s+|authorization:\s*basic\s+)[^\s"']{6,})"};
  static const RE2 kInUrl{R"((://[^/\s:@]*:)[^/\s@]+@)"};
  static const RE2 kPrefixed{
      R"(\b(?:nvapi-[\w-]{16,}|(?:hf_|ghp_|AKIA)[[:alnum:]]{16,}|eyJ[\w-]{8,}\.[\w.-]{16,}))"};
  const std::string mark{kMark};
  RE2::GlobalReplace(&text, kLabelled, "\\1" + mark);
  RE2::GlobalReplace(&text, kInUrl, "\\1" + mark + "@");
  RE2::GlobalReplace(&text, kPrefixed, mark);
}

void hideValue(std::string& text, std::string_view secret) {
  for (auto at = text.find(secret); at != std::string::npos; at = text.find(secret, at + kMark.size())) {
    text.replace(at, secret.size(), kMark);
  }
  // A log is cut at its start and a message at its end, perhaps within the secret.
  for (auto size = std::min(secret.size(), text.size()); size >= kShortestSecret; --size) {
    if (text.starts_with(secret.substr(secret.size() - size))) text.replace(0, size, kMark);
    if (text.ends_with(secret.substr(0, size))) text.replace(text.size() - size, size, kMark);
  }
}

}  // namespace

std::vector<std::string> secretsOf(const kube::Element& spec) {
  std::vector<std::string> secrets;
  const auto add = [&](std::string_view name, std::string_view value) {
    if (value.size() >= kShortestSecret && !isTuning(std::string{name})) secrets.emplace_back(value);
  };
  const auto addVariable = [&](const kube::Element& variable) {
    add(variable["name"].view(), variable["value"].view());
  };
  const auto addAssignment = [&](const kube::Element& word) {
    const auto equals = word.view().find('=');
    if (equals != std::string_view::npos) add(word.view().substr(0, equals), word.view().substr(equals + 1));
  };
  spec["pod"]["env"].forEachItem(addVariable);
  spec["tests"].forEachItem([&](const kube::Element& test) {
    test["pod"]["env"].forEachItem(addVariable);
    test.forEachField([&](std::string_view /*name*/, const kube::Element& kind) {
      for (const auto& words : {kind["command"], kind["mpirunOptions"], kind["mpi"]["mpirunOptions"]})
        words.forEachItem(addAssignment);
    });
  });
  // One may be a part of another.
  std::ranges::sort(secrets, std::greater{}, &std::string::size);
  return secrets;
}

void hideSecrets(std::string& text, const std::vector<std::string>& secrets) {
  for (const auto& secret : secrets) hideValue(text, secret);
  hideCredentials(text);
}

}  // namespace burnin::cli
