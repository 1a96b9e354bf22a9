#include "machine/gpu/matrix.hpp"

#include <algorithm>

#include "core/api/text.hpp"
#include "core/topology/matrix_reader.hpp"
#include "machine/system/files.hpp"
#include "machine/system/process.hpp"

namespace burnin {
namespace {

using namespace std::chrono_literals;

constexpr size_t kMaxOutputBytes = size_t{16} << 20U;
constexpr size_t kQuotedOutputBytes = 120;

std::string outputOf(const Command& command, const Stop& stop, Duration patience) {
  std::string output;
  const Process process(command, [&](std::string_view line) { output.append(line) += '\n'; });
  for (const auto deadline = Clock::now() + patience; !process.exitStatus(); Process::serviceAll(5ms)) {
    stop.throwIfDue();
    if (Clock::now() > deadline) throw std::runtime_error("it did not end in " + formatDuration(patience));
    if (output.size() > kMaxOutputBytes) throw std::runtime_error("it printed more than 16 MiB");
  }
  if (process.exitStatus()->succeeded()) return output;
  const auto firstLine = head(output.substr(0, output.find('\n')), kQuotedOutputBytes);
  throw std::runtime_error("it " + process.exitStatus()->describe() + " (" + firstLine + ")");
}

CpuSet cpusOfNode(const std::string& sysfs, int node) {
  try {
    return parseCpus(readFile(sysfs + "/devices/system/node/node" + std::to_string(node) + "/cpulist"));
  } catch (const std::exception&) {
    // A sandbox may hide the file, and a node of memory alone has an empty one.
    return {};
  }
}

}  // namespace

void takeCpusFromSysfs(Topology& topology, const std::string& sysfs) {
  for (auto& affinity : topology.affinities) {
    if (!affinity.memoryNode || affinity.cpus.empty()) continue;
    auto cpus = cpusOfNode(sysfs, *affinity.memoryNode);
    if (!std::ranges::includes(cpus, affinity.cpus)) continue;
    affinity.cpus = std::move(cpus);
    affinity.mayBeCut = false;
  }
}

MatrixReading readNodeMatrix(const Stop& stop, Duration patience) {
  const auto program = findOnPath("nvidia-smi");
  if (!program) return {.problem = "nvidia-smi is not on PATH"};
  try {
    return {readMatrix(outputOf({{*program, "topo", "-m"}}, stop, patience))};
  } catch (const std::exception& error) {
    return {.problem = std::string{"nvidia-smi topo -m: "} + error.what()};
  }
}

}  // namespace burnin
