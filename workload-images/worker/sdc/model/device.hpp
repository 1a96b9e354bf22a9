#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

#include "workload-images/worker/sdc/kernels/operands.hpp"
#include "workload-images/worker/sdc/kernels/outputs.hpp"
#include "workload-images/worker/sdc/kernels/patterns.hpp"
#include "workload-images/worker/sdc/kernels/probes.hpp"

namespace burnin::sdc {

/// A has `rows` rows and B has `columns` rows, both of `depth` operands. The output is A times B
/// transposed, row by row. `columns` is even, and `depth` a multiple of 16.
struct Shape {
  size_t rows = 0;
  size_t columns = 0;
  size_t depth = 0;
  /// How the library computes it, where it has a choice. That decides the rounding.
  std::string algorithm;
  /// An empty shape of a precision that the device should have, but its library does not offer.
  bool refused = false;
  /// What the library's makers say that it gets wrong in such products, if anything.
  std::string knownBug;
  /// Which of the library's algorithms computes it, counted from its favourite.
  unsigned choice = 0;

  size_t elements() const { return rows * columns; }
  double operations() const { return 2.0 * static_cast<double>(elements()) * static_cast<double>(depth); }
};

struct Product {
  Precision precision = Precision::Fp64;
  Shape shape;
  const std::byte* a = nullptr;
  const std::byte* b = nullptr;
  /// It is computed `repeats` times, into as many outputs, one after another.
  std::byte* outputs = nullptr;
  size_t repeats = 1;

  size_t outputBytes() const { return shape.elements() * bytesOf(formatOf(precision).output); }
};

using RowJob = std::variant<WriteSequence, SpreadSequence, WriteFullOperands, WeighOutputs, HashOutputs,
                            WritePattern, ReadPattern>;

struct ProbeResult {
  /// kBlockWords for each block.
  std::vector<Word> words;
  /// The SM that ran each block.
  std::vector<unsigned> units;
};

/// How much work suits a device.
struct Scale {
  /// Of one product on the same operands.
  size_t mostRepeats = 0;
  unsigned probeBlocks = 0;
  unsigned probeSteps = 0;
  size_t copyBytes = 0;
  /// Free memory that must stay free.
  size_t reserveBytes = 0;
  /// The part of its free memory that is tested by default; with zero, only what the products need.
  int memoryPercent = 0;
  /// By how much the FP64 probe is shortened, for a GPU with few FP64 units.
  unsigned fp64Divisor = 1;
};

struct DeviceInfo {
  /// As findings name it.
  std::string name;
  std::string model;
  std::string uuid;
  std::string pciAddress;
  /// Whatever else decides the bits of its results: its driver, libraries and their settings.
  std::string software;
  /// A GPU's SMs; one for a CPU.
  unsigned units = 1;
  bool copiesToPeers = false;
  /// Many CPUs take a hundred times longer over them.
  bool fastDenormals = false;
  Scale scale;
};

using Buffer = std::unique_ptr<std::byte, std::function<void(std::byte*)>>;

/// The library or the driver would not start some work, and the device is none the worse for it.
class LaunchRefused : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// One GPU or CPU. A back end only computes: it never learns what the answer should be.
/// Calls return when their work is done, and throw std::exception if it cannot be.
class Device {
 public:
  virtual ~Device() = default;

  virtual DeviceInfo info() const = 0;

  /// A thread calls this before all that follows. One thread at a time drives a device.
  virtual void attach() = 0;

  /// Empty if it lacks the precision.
  virtual Shape shapeFor(Precision precision) = 0;

  /// Other shapes and algorithms that its library offers, for benchmarks to find the fastest.
  virtual std::vector<Shape> otherShapesFor(Precision /*precision*/) { return {}; }

  virtual size_t freeBytes() = 0;
  /// The host may reach it only through `copy`.
  virtual Buffer allocate(size_t bytes) = 0;
  /// Host memory to which it copies at full speed.
  virtual Buffer allocateOnHost(size_t bytes) = 0;

  /// Either side may be on the host, on this device or on a peer.
  virtual void copy(void* to, const void* from, size_t bytes) = 0;
  virtual void poison(void* memory, size_t bytes) = 0;

  /// The outputs' old content does not matter.
  virtual void multiply(const Product& product) = 0;
  /// Runs `groups * rows` rows, and returns a tally for each group.
  virtual std::vector<Tally> run(const RowJob& job, size_t rows, size_t groups) = 0;
  virtual ProbeResult probe(const ProbeLaunch& launch) = 0;

  /// Its power draw as a share of its limit, where that can be measured.
  virtual std::optional<double> powerShare() { return std::nullopt; }
  /// An injected fault spoils nothing until this is called.
  virtual void startFault() {}
};

using Devices = std::vector<std::unique_ptr<Device>>;

/// What the module libburnin-sdc-NAME.so exports. Throws std::exception when it cannot work here.
using OpenDevices = void(Devices& devices, size_t freeHostBytes);
inline constexpr auto kOpenDevicesSymbol = "burninOpenDevices";

}  // namespace burnin::sdc
