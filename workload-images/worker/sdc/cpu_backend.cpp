// The CPU back end: OpenBLAS's double-precision product, on each CPU by itself.

#include <cblas.h>

#include <cstdlib>
#include <semaphore>

#include "workload-images/worker/sdc/device.hpp"
#include "workload-images/worker/system/cpus.hpp"
#include "workload-images/worker/system/shared_library.hpp"

namespace burnin::worker {
namespace {

using Dgemm = decltype(cblas_dgemm);

// OpenBLAS has a fixed table of work buffers, one for each caller at a time.
std::counting_semaphore<> freeBuffers{128};

// OpenBLAS reads its settings as it loads, which is why the module does not link to it.
Dgemm* loadDgemm() {
  setenv("OPENBLAS_NUM_THREADS", "1", 1);
#ifdef __x86_64__
  // Older releases guess at processors newer than themselves, and some guesses compute wrongly.
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    setenv("OPENBLAS_CORETYPE", "Haswell", 0);
  }
#endif
  return SharedLibrary("libopenblas.so.0").function<Dgemm>("cblas_dgemm");
}

class Cpu : public Device {
 public:
  Cpu(int index, Dgemm* dgemm) : index_(index), dgemm_(dgemm) {}

  std::string name() const override { return "cpu" + std::to_string(index_); }

  void attach() override { pinThisThread(index_); }

  void multiply(size_t order, std::span<const double> a, std::span<const double> b,
                std::span<double> c) override {
    const auto n = static_cast<int>(order);
    freeBuffers.acquire();
    dgemm_(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1.0, a.data(), n, b.data(), n, 0.0, c.data(),
           n);
    freeBuffers.release();
  }

 private:
  int index_;
  Dgemm* dgemm_;
};

}  // namespace

extern "C" void burninOpenDevices(Devices& devices) {
  auto* dgemm = loadDgemm();
  for (const int cpu : allowedCpus()) devices.push_back(std::make_unique<Cpu>(cpu, dgemm));
}

}  // namespace burnin::worker
