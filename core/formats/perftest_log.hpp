#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace burnin {

/// What one end of a run of perftest printed, such as ib_write_bw's client.
struct PerftestReport {
  /// Causes come before their consequences.
  enum class Trouble {
    /// This build does not know an option, as one without CUDA does not know --use_cuda.
    UnknownOption,
    Memory,
    PortTaken,
    /// The device, its address or its kind of connection cannot be used from here.
    Setup,
    /// The adapter completed a transfer with an error.
    Transfer,
    /// The TCP connection by which the two ends meet.
    NoPartner,
    /// perftest could not calibrate the CPU's clock, as happens on a busy machine, and its figure is lost.
    Calibration,
    None,
  };

  Trouble trouble = Trouble::None;
  /// The line that shows it.
  std::string line;
  /// The average in GB/s, or the median in microseconds. Zero without a whole row of results.
  double figure = 0;
  /// What it sent while it measured.
  double bytes = 0;
};

class PerftestLogReader {
 public:
  void read(std::string_view line);
  const PerftestReport& report() const { return report_; }

 private:
  struct Column {
    size_t index;
    double factor;
  };

  void readRow(std::string_view line);

  PerftestReport report_;
  std::optional<Column> column_;
};

}  // namespace burnin
