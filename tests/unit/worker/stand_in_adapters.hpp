#pragma once

#include <map>

#include "machine/system/files.hpp"

namespace burnin::worker {

/// Adds mlx5_NUMBER to the folders that play sysfs and /dev under `root`.
inline void addAdapter(const std::filesystem::path& root, int number,
                       const std::string& layer = "InfiniBand") {
  const auto digit = std::to_string(number);
  const auto adapter = "sys/class/infiniband/mlx5_" + digit;
  for (const auto& [name, content] : std::map<std::string, std::string>{
           {adapter + "/node_guid", "a088:c203:0000:000" + digit},
           {adapter + "/ports/1/state", "4: ACTIVE"},
           {adapter + "/ports/1/link_layer", layer},
           {adapter + "/ports/1/rate", "400 Gb/sec (4X NDR)"},
           {adapter + "/ports/1/counters/symbol_error", "0"},
           {"sys/class/infiniband_verbs/uverbs" + digit + "/ibdev", "mlx5_" + digit},
           {"dev/infiniband/uverbs" + digit, ""}}) {
    std::filesystem::create_directories((root / name).parent_path());
    writeFile(root / name, content);
  }
}

/// A script that measures 50 GB/s and 2.5 µs, unless one of the shell's `cases` on its arguments ends it or
/// sets $rate in MiB/s.
inline std::string standInPerftest(const std::string& cases) {
  return "rate=47683.72\ncase \"$*\" in " + cases + R"sh( esac
case $0 in
  *_bw) echo ' #bytes #iterations BW peak[MB/sec] BW average[MB/sec] MsgRate[Mpps]'
        echo " 65536 1525878 0.00 $rate 0.762939" ;;
  *) echo ' #bytes #iterations t_min[usec] t_max[usec] t_typical[usec] t_avg[usec] t_stdev[usec]'
     echo ' 2 1000 2.41 9.80 2.50 2.52 0.03' ;;
esac)sh";
}

}  // namespace burnin::worker
