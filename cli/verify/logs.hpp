#pragma once

#include <string>
#include <variant>
#include <vector>

#include "core/formats/cp_bench_verdict.hpp"
#include "core/formats/dcgm_log.hpp"
#include "core/formats/hpl_log.hpp"
#include "core/formats/kernel_log.hpp"
#include "core/formats/nccl_log.hpp"

namespace burnin::cli {

struct Unreadable {
  std::string problem;
};

/// One tool's output in one file. A job's file can hold that of several tools.
struct Log {
  std::string file;
  std::variant<Unreadable, HplReport, NcclReport, DcgmReport, KernelReport, CpBenchReport> report;
};

/// Streams each file once, however often it is named. Folders are searched to any depth.
std::vector<Log> readLogs(const std::vector<std::string>& paths, const CpBenchDemands& demands);

}  // namespace burnin::cli
