#pragma once

#include "machine/system/stop.hpp"
#include "workload-images/worker/host/options.hpp"

namespace burnin::worker {

/// The most that the test may write to a file system.
uint64_t diskRoom(uint64_t capacityBytes, uint64_t freeBytes, int keptPercent = kKeptFreePercent);

struct DiskTest {
  std::string program;
  std::string folder;
  Duration duration{};
  /// Spoils the file before it is verified.
  bool inject = false;
  std::string sysfs;
  int keptFreePercent = kKeptFreePercent;
};

/// Writes and verifies a file in the folder with fio. A pass has the folder as a device, or else a warning.
ResultDocument testDisk(const DiskTest& test, const Stop& stop);

}  // namespace burnin::worker
