#include "core/formats/perftest_log.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>

#include "core/api/text.hpp"
#include "core/formats/lines.hpp"
#include "core/formats/log_status.hpp"

namespace burnin {
namespace {

using Trouble = PerftestReport::Trouble;

constexpr auto kTroubleSigns = std::to_array<std::pair<std::string_view, Trouble>>({
    {"unrecognized option", Trouble::UnknownOption},
    {"Unsupported memory type", Trouble::UnknownOption},
    {"Couldn't allocate MR", Trouble::Memory},
    {"Couldn't create CQ", Trouble::Memory},
    {"Couldn't listen to port", Trouble::PortTaken},
    {"Unable to find the Infiniband/RoCE device", Trouble::Setup},
    {"Couldn't get context for the device", Trouble::Setup},
    {"Port number", Trouble::Setup},
    {"Gid index should be", Trouble::Setup},
    {"Is an SM running", Trouble::Setup},
    {"Unable to create QP", Trouble::Setup},
    {"Failed to modify QP", Trouble::Setup},
    {"Failed to create AH", Trouble::Setup},
    {"Unable to set up socket connection", Trouble::Setup},
    {"Couldn't create IB resources", Trouble::Setup},
    {"SRD not detected", Trouble::Setup},
    {"Failed status", Trouble::Transfer},
    {"Couldn't connect to", Trouble::NoPartner},
    {"Problem in resolving", Trouble::NoPartner},
    {"Correlation coefficient", Trouble::Calibration},
});

}  // namespace

void PerftestLogReader::read(std::string_view line) {
  for (const auto& [sign, trouble] : kTroubleSigns) {
    if (trouble >= report_.trouble || !hasText(line, sign)) continue;
    report_.trouble = trouble;
    report_.line = head(fmt::format("{}", fmt::join(wordsOf(line), " ")), kQuotedBytes);
  }
  // Older versions write MB for MiB.
  if (hasText(line, "BW average[M")) {
    column_ = {3, (1U << 20U) / 1e9};
  } else if (hasText(line, "t_typical[usec]")) {
    column_ = {4, 1};
  } else if (column_) {
    readRow(line);
  }
}

void PerftestLogReader::readRow(std::string_view line) {
  const auto words = wordsOf(line);
  // The word after it shows that the figure has all its digits.
  if (words.size() <= column_->index + 1 || !numberIn<uint64_t>(words[0]) || !numberIn<uint64_t>(words[1]))
    return;
  report_.bytes = *numberIn<double>(words[0]) * *numberIn<double>(words[1]);
  const auto figure = numberIn<double>(words[column_->index]).value_or(0);
  if (std::isfinite(figure) && figure > 0) report_.figure = figure * column_->factor;
}

}  // namespace burnin
