// The CUDA back end: each GPU with a stream of its own.

#include <fmt/format.h>

#include <cstdlib>
#include <fstream>
#include <optional>

#include "workload-images/worker/sdc/cuda/kernels.hpp"
#include "workload-images/worker/sdc/cuda/products.hpp"
#include "workload-images/worker/sdc/cuda/sizing.hpp"
#include "workload-images/worker/sdc/cuda/status.hpp"

namespace burnin::sdc {
namespace {

// As many as an SM holds at once.
constexpr unsigned kBlocksForEachSm = 8;

int leastCapabilityFor(Precision precision) {
  if (precision == Precision::Fp8) return 89;
  if (precision == Precision::Tf32 || precision == Precision::Bf16) return 80;
  return precision == Precision::Int8 ? 75 : 0;
}

std::string uuidOf(const cudaDeviceProp& properties) {
  const auto* bytes = reinterpret_cast<const unsigned char*>(properties.uuid.bytes);
  const auto part = [&](int from, int to) { return fmt::join(bytes + from, bytes + to, ""); };
  return fmt::format("GPU-{:02x}-{:02x}-{:02x}-{:02x}-{:02x}", part(0, 4), part(4, 6), part(6, 8),
                     part(8, 10), part(10, 16));
}

std::string describeSoftware() {
  int driver = 0;
  require(cudaDriverGetVersion(&driver), "asking for the driver's version");
  // CUDA tells only the version of its interface. Sandboxes may lack this file.
  std::string release;
  std::getline(std::ifstream("/sys/module/nvidia/version"), release);
  return fmt::format("driver {} for CUDA {}, cuBLASLt {}", release, driver, Products::libraryVersion());
}

class Gpu : public Device {
 public:
  Gpu(int index, int count, std::string software)
      : index_(index), count_(count), software_(std::move(software)) {
    require(cudaGetDeviceProperties(&properties_, index), "describing a GPU");
    int ratio = 0;
    require(cudaDeviceGetAttribute(&ratio, cudaDevAttrSingleToDoublePrecisionPerfRatio, index),
            "asking for a GPU's FP64 speed");
    size_ = {static_cast<unsigned>(properties_.multiProcessorCount), static_cast<unsigned>(ratio)};
  }

  DeviceInfo info() const override {
    const auto units = size_.units;
    return {.name = fmt::format("gpu{}", index_),
            .model = properties_.name,
            .uuid = uuidOf(properties_),
            .pciAddress = fmt::format("{:04x}:{:02x}:{:02x}.0", properties_.pciDomainID, properties_.pciBusID,
                                      properties_.pciDeviceID),
            .software = software_,
            .units = units,
            .copiesToPeers = count_ > 1,
            .fastDenormals = true,
            .scale = {.mostRepeats = 64,
                      .probeBlocks = units * kBlocksForEachSm,
                      .probeSteps = 32768,
                      .copyBytes = size_t{64} << 20U,
                      // Kernels are loaded at their first use.
                      .reserveBytes = size_t{256} << 20U,
                      // An integrated GPU's memory is the host's.
                      .memoryPercent = properties_.integrated != 0 ? 50 : 94,
                      .fp64Divisor = fp64DivisorOf(size_)}};
  }

  void attach() override {
    require(cudaSetDevice(index_), "opening the GPU");
    if (products_) return;
    cudaStream_t stream = nullptr;
    require(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "making a stream");
    stream_.reset(stream);
    products_.emplace(stream, allocate(Products::kWorkspaceBytes));
    connectPeers();
  }

  Shape shapeFor(Precision precision) override {
    if (properties_.major * 10 + properties_.minor < leastCapabilityFor(precision)) return {};
    const auto shapes = products_->withAlgorithms(precision, sizeOf(precision, size_), 1);
    return shapes.empty() ? Shape{.refused = true} : shapes.front();
  }

  std::vector<Shape> otherShapesFor(Precision precision) override {
    // As many of the usual 128 x 256 tiles as fill every SM in each wave.
    const size_t rowsForAllUnits = size_t{64} * size_.units;
    std::vector<Shape> shapes;
    for (const auto& size : {sizeOf(precision, size_), Shape{4096, 4096, 4096}, Shape{8192, 8192, 8192},
                             Shape{rowsForAllUnits, 4096, 16384}}) {
      std::ranges::move(products_->withAlgorithms(precision, size, Products::kMostChoices),
                        std::back_inserter(shapes));
    }
    return shapes;
  }

  size_t freeBytes() override {
    size_t free = 0;
    size_t total = 0;
    require(cudaMemGetInfo(&free, &total), "asking for free memory");
    return free;
  }

  Buffer allocate(size_t bytes) override {
    void* memory = nullptr;
    require(cudaMalloc(&memory, bytes), fmt::format("allocating {} MiB", bytes >> 20U).c_str());
    return {static_cast<std::byte*>(memory), cudaFree};
  }

  Buffer allocateOnHost(size_t bytes) override {
    void* memory = nullptr;
    require(cudaMallocHost(&memory, bytes), "allocating pinned host memory");
    return {static_cast<std::byte*>(memory), cudaFreeHost};
  }

  void copy(void* to, const void* from, size_t bytes) override {
    require(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_.get()), "starting a copy");
    finish("copying");
  }

  void poison(void* memory, size_t bytes) override {
    queueFill(memory, kPoisonByte, bytes);
    finish("filling memory");
  }

  void multiply(const Product& product) override {
    products_->launch(product);
    finish("multiplying");
  }

  std::vector<Tally> run(const RowJob& job, size_t rows, size_t groups) override {
    std::vector<Tally> tallies(groups);
    const size_t bytes = std::span{tallies}.size_bytes();
    auto* onDevice = reinterpret_cast<Tally*>(scratch(bytes));
    queueFill(onDevice, 0, bytes);
    launchRows(stream_.get(), job, rows, groups, onDevice);
    copy(tallies.data(), onDevice, bytes);
    return tallies;
  }

  ProbeResult probe(const ProbeLaunch& launch) override {
    ProbeResult result{std::vector<Word>(launch.blocks * kBlockWords), std::vector<unsigned>(launch.blocks)};
    const size_t wordBytes = std::span{result.words}.size_bytes();
    const size_t unitBytes = std::span{result.units}.size_bytes();
    auto* words = scratch(wordBytes + unitBytes);
    auto* units = words + wordBytes;
    queueFill(words, kPoisonByte, wordBytes + unitBytes);
    launchProbe(stream_.get(), launch, properties_.sharedMemPerBlockOptin, reinterpret_cast<Word*>(words),
                reinterpret_cast<unsigned*>(units));
    copy(result.words.data(), words, wordBytes);
    copy(result.units.data(), units, unitBytes);
    return result;
  }

 private:
  /// Copies to a peer that is not connected go through the host.
  void connectPeers() const {
    for (int peer = 0; peer < count_; ++peer) {
      int reachable = 0;
      if (peer != index_) require(cudaDeviceCanAccessPeer(&reachable, index_, peer), "asking about a peer");
      if (reachable == 0) continue;
      const auto status = cudaDeviceEnablePeerAccess(peer, 0);
      if (status == cudaErrorTooManyPeers || status == cudaErrorPeerAccessAlreadyEnabled) {
        // Otherwise cuBLASLt would take it for an error of its own.
        cudaGetLastError();
      } else {
        require(status, "connecting to a peer");
      }
    }
  }

  void queueFill(void* memory, int byte, size_t bytes) const {
    require(cudaMemsetAsync(memory, byte, bytes, stream_.get()), "starting to fill memory");
  }

  void finish(const char* doing) const { require(cudaStreamSynchronize(stream_.get()), doing); }

  std::byte* scratch(size_t bytes) {
    if (bytes > scratchBytes_) {
      scratch_ = allocate(bytes);
      scratchBytes_ = bytes;
    }
    return scratch_.get();
  }

  int index_;
  int count_;
  std::string software_;
  cudaDeviceProp properties_{};
  GpuSize size_;
  std::unique_ptr<CUstream_st, cudaError_t (*)(cudaStream_t)> stream_{nullptr, cudaStreamDestroy};
  std::optional<Products> products_;
  Buffer scratch_;
  size_t scratchBytes_ = 0;
};

}  // namespace

extern "C" void burninOpenDevices(Devices& devices, size_t /*freeHostBytes*/) {
  // So that gpuN is the GPU that nvidia-smi numbers N.
  setenv("CUDA_DEVICE_ORDER", "PCI_BUS_ID", 1);
  int driver = 0;
  if (cudaDriverGetVersion(&driver) == cudaSuccess && driver == 0) {
    throw std::runtime_error("no NVIDIA driver was found (libcuda.so.1)");
  }
  int count = 0;
  require(cudaGetDeviceCount(&count), "looking for GPUs");
  const auto software = describeSoftware();
  for (int index = 0; index < count; ++index)
    devices.push_back(std::make_unique<Gpu>(index, count, software));
}

}  // namespace burnin::sdc
