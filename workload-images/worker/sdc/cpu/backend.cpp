// The CPU back end: each CPU by itself, with OpenBLAS for the products.

#include <cblas.h>

#include <cstdlib>
#include <fstream>
#include <map>
#include <semaphore>

#include "machine/system/cpus.hpp"
#include "machine/system/shared_library.hpp"
#include "workload-images/worker/sdc/kernels/on_host.hpp"
#include "workload-images/worker/sdc/model/device.hpp"

namespace burnin::sdc {
namespace {

constexpr std::align_val_t kPage{4096};

// OpenBLAS has a fixed table of work buffers, one for each caller at a time.
std::counting_semaphore<> freeBuffers{128};

// OpenBLAS reads its settings as it loads, which is why the module does not link to it.
SharedLibrary loadOpenBlas() {
  setenv("OPENBLAS_NUM_THREADS", "1", 1);
#ifdef __x86_64__
  // Older releases guess at processors newer than themselves, and some guesses compute wrongly.
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    setenv("OPENBLAS_CORETYPE", "Haswell", 0);
  }
#endif
  return SharedLibrary("libopenblas.so.0");
}

/// The lines of /proc/cpuinfo that tell kinds of core apart, for each CPU.
std::map<int, std::string> cpuModels() {
  std::map<int, std::string> models;
  std::ifstream file("/proc/cpuinfo");
  int cpu = 0;
  for (std::string line; std::getline(file, line);) {
    const auto colon = line.find(": ");
    if (colon == std::string::npos) continue;
    const auto value = line.substr(colon + 2);
    if (line.starts_with("processor")) cpu = std::stoi(value);
    if (line.starts_with("model name") || line.starts_with("CPU part")) models[cpu] = value;
  }
  return models;
}

class Cpu : public Device {
 public:
  Cpu(int index, std::string model, const SharedLibrary& blas, size_t freeBytes)
      : index_(index),
        model_(std::move(model)),
        software_(blas.function<decltype(openblas_get_config)>("openblas_get_config")()),
        dgemm_(blas.function<decltype(cblas_dgemm)>("cblas_dgemm")),
        sgemm_(blas.function<decltype(cblas_sgemm)>("cblas_sgemm")),
        freeBytes_(freeBytes) {}

  DeviceInfo info() const override {
    return {.name = "cpu" + std::to_string(index_),
            .model = model_,
            .software = software_,
            .scale = {.mostRepeats = 16,
                      .probeBlocks = 3 * kProbeItems,
                      .probeSteps = 128,
                      .copyBytes = size_t{4} << 20U,
                      // Most of it is for OpenBLAS.
                      .reserveBytes = size_t{48} << 20U}};
  }

  void attach() override { pinThisThread(index_); }

  Shape shapeFor(Precision precision) override {
    if (precision == Precision::Fp64) return {384, 384, 2032};
    if (precision == Precision::Fp32) return {384, 384, 4080};
    return {};
  }

  size_t freeBytes() override { return freeBytes_; }

  Buffer allocate(size_t bytes) override {
    return {static_cast<std::byte*>(operator new(bytes, kPage)),
            [](std::byte* memory) { operator delete(memory, kPage); }};
  }

  Buffer allocateOnHost(size_t bytes) override { return allocate(bytes); }
  void copy(void* to, const void* from, size_t bytes) override { std::memcpy(to, from, bytes); }
  void poison(void* memory, size_t bytes) override { std::memset(memory, kPoisonByte, bytes); }

  void multiply(const Product& product) override {
    freeBuffers.acquire();
    if (product.precision == Precision::Fp64) {
      multiplyAs<double>(dgemm_, product);
    } else {
      multiplyAs<float>(sgemm_, product);
    }
    freeBuffers.release();
  }

  std::vector<Tally> run(const RowJob& job, size_t rows, size_t groups) override {
    std::vector<Tally> tallies(groups);
    for (size_t group = 0; group < groups; ++group) {
      tallies[group] =
          std::visit([&](const auto& rowJob) { return runOnHost(rowJob, group * rows, rows); }, job);
    }
    return tallies;
  }

  ProbeResult probe(const ProbeLaunch& launch) override {
    ProbeResult result{std::vector<Word>(launch.blocks * kBlockWords, kPoison),
                       std::vector<unsigned>(launch.blocks)};
    for (unsigned block = 0; block < launch.blocks; ++block) {
      runBlockOnHost(launch, block, std::span{result.words}.subspan(block * kBlockWords));
    }
    return result;
  }

 private:
  template <typename Number, typename Gemm>
  static void multiplyAs(Gemm* gemm, const Product& product) {
    const auto rows = static_cast<int>(product.shape.rows);
    const auto columns = static_cast<int>(product.shape.columns);
    const auto depth = static_cast<int>(product.shape.depth);
    for (size_t repeat = 0; repeat < product.repeats; ++repeat) {
      gemm(CblasRowMajor, CblasNoTrans, CblasTrans, rows, columns, depth, 1,
           reinterpret_cast<const Number*>(product.a), depth, reinterpret_cast<const Number*>(product.b),
           depth, 0, reinterpret_cast<Number*>(product.outputs + repeat * product.outputBytes()), columns);
    }
  }

  int index_;
  std::string model_;
  std::string software_;
  decltype(cblas_dgemm)* dgemm_;
  decltype(cblas_sgemm)* sgemm_;
  size_t freeBytes_;
};

}  // namespace

extern "C" void burninOpenDevices(Devices& devices, size_t freeHostBytes) {
  const auto blas = loadOpenBlas();
  const auto cpus = allowedCpus();
  auto models = cpuModels();
  const size_t share = freeHostBytes / cpus.size();
  for (const int cpu : cpus) devices.push_back(std::make_unique<Cpu>(cpu, models[cpu], blas, share));
}

}  // namespace burnin::sdc
