// libFuzzer's entries. $FUZZ_TARGET picks a target; without it, their names are printed.

#include "tests/fuzz/json_mutator.hpp"
#include "tests/fuzz/targets.hpp"

namespace {

void (*chosenTarget)(std::string_view) = nullptr;

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  using namespace burnin::fuzz;
  Targets targets;
  for (const auto group : {clusterTargets, fileTargets, sysfsTargets, toolTargets}) targets.merge(group());
  const auto* wanted = std::getenv("FUZZ_TARGET");
  if (wanted == nullptr) {
    for (const auto& [name, target] : targets) std::puts(name.c_str());
    std::exit(0);
  }
  require(targets.contains(wanted), "FUZZ_TARGET names a target");
  chosenTarget = targets.at(wanted);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  chosenTarget({data, size});
  return 0;
}

extern "C" size_t LLVMFuzzerCustomMutator(char* data, size_t size, size_t maxSize, unsigned seed) {
  const auto mutated = burnin::fuzz::withMutatedJson({data, size}, seed);
  if (!mutated || mutated->size() > maxSize) return LLVMFuzzerMutate(data, size, maxSize);
  return mutated->copy(data, maxSize);
}
