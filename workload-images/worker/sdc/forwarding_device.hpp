#pragma once

#include "workload-images/worker/sdc/model/device.hpp"

namespace burnin::sdc {

/// The base of devices that stand in front of another one, to spoil or to watch its work.
class ForwardingDevice : public Device {
 public:
  explicit ForwardingDevice(std::unique_ptr<Device> inner) : inner_(std::move(inner)) {}

  DeviceInfo info() const override { return inner_->info(); }
  void attach() override { inner_->attach(); }
  Shape shapeFor(Precision precision) override { return inner_->shapeFor(precision); }
  std::vector<Shape> otherShapesFor(Precision precision) override {
    return inner_->otherShapesFor(precision);
  }
  std::optional<double> powerShare() override { return inner_->powerShare(); }
  void startFault() override { inner_->startFault(); }
  size_t freeBytes() override { return inner_->freeBytes(); }
  Buffer allocate(size_t bytes) override { return inner_->allocate(bytes); }
  Buffer allocateOnHost(size_t bytes) override { return inner_->allocateOnHost(bytes); }
  void copy(void* to, const void* from, size_t bytes) override { inner_->copy(to, from, bytes); }
  void poison(void* memory, size_t bytes) override { inner_->poison(memory, bytes); }
  void multiply(const Product& product) override { inner_->multiply(product); }
  ProbeResult probe(const ProbeLaunch& launch) override { return inner_->probe(launch); }

  std::vector<Tally> run(const RowJob& job, size_t rows, size_t groups) override {
    return inner_->run(job, rows, groups);
  }

 private:
  std::unique_ptr<Device> inner_;
};

}  // namespace burnin::sdc
