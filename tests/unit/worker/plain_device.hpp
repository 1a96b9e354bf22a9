#pragma once

#include <algorithm>
#include <functional>

#include "workload-images/worker/sdc/device.hpp"

namespace burnin::worker {

inline void multiplyPlainly(size_t order, std::span<const double> a, std::span<const double> b,
                            std::span<double> c) {
  std::ranges::fill(c, 0);
  for (size_t row = 0; row < order; ++row) {
    for (size_t k = 0; k < order; ++k) {
      for (size_t column = 0; column < order; ++column) {
        c[row * order + column] += a[row * order + k] * b[k * order + column];
      }
    }
  }
}

/// Multiplies by the book, except when `skip` says so. It is given each product's number, from 1.
class PlainDevice : public Device {
 public:
  PlainDevice(std::string name, std::function<bool(int)> skip)
      : name_(std::move(name)), skip_(std::move(skip)) {}

  std::string name() const override { return name_; }
  void attach() override {}
  void multiply(size_t order, std::span<const double> a, std::span<const double> b,
                std::span<double> c) override {
    if (!skip_(++products_)) multiplyPlainly(order, a, b, c);
  }

 private:
  std::string name_;
  std::function<bool(int)> skip_;
  int products_ = 0;
};

}  // namespace burnin::worker
