// The JSON of nccl-tests' -J has the figures of its table, and goes through the same steps.

#include <nlohmann/json.hpp>

#include "core/formats/lines.hpp"
#include "core/formats/nccl_log.hpp"

namespace burnin {

void NcclLogReader::noteLostDocument(std::string_view why) {
  if (firstGap_.empty()) firstGap_ = "nccl-tests' JSON " + std::string{why};
}

void NcclLogReader::readDocument(const nlohmann::json& document) {
  enter(Stage::Version);
  if (const auto& arguments = fieldOf(document, "args"); arguments.is_array() && !arguments.empty()) {
    const auto path = textOf(arguments.front(), kQuotedBytes);
    current_.test.name = path.substr(path.rfind('/') + 1);
  }
  for (const auto& device : fieldOf(fieldOf(document, "config"), "devices")) {
    if (const auto rank = numberIn<uint32_t>(textOf(fieldOf(device, "rank"))))
      current_.test.ranks = std::max(current_.test.ranks.value_or(0), uint64_t{*rank} + 1);
    addHost(report_.hosts, textOf(fieldOf(device, "hostname"), kQuotedBytes));
  }
  current_.countsWrong = true;
  for (const auto& row : fieldOf(document, "results")) {
    const auto& size = fieldOf(row, "size");
    current_.rowBytes = size.is_number_unsigned() ? size.get<uint64_t>() : 0;
    for (const auto* place : {"out_of_place", "in_place"}) {
      const auto& half = fieldOf(row, place);
      if (const auto& bandwidth = fieldOf(half, "bus_bw"); bandwidth.is_number())
        readHalf(bandwidth.get<double>(), textOf(fieldOf(half, "nwrong")));
    }
  }
  // Its booleans are strings.
  const auto verdictOf = [](const nlohmann::json& check) {
    const auto& okay = fieldOf(check, "okay");
    return okay == false || okay == "false" ? " FAILED" : " OK";
  };
  if (const auto& bounds = fieldOf(document, "out_of_bounds"); bounds.is_object())
    readWrongCount(": " + textOf(fieldOf(bounds, "count")) + verdictOf(bounds));
  // The first versions with -J misspell it.
  for (const std::string word : {"bandwidth", "bandwidith"}) {
    if (const auto& average = fieldOf(document, "average_bus_" + word); average.is_object())
      readAverage(": " + textOf(fieldOf(average, word)) + verdictOf(average));
  }
  for (const auto& error : fieldOf(document, "errors")) {
    if (const auto text = textOf(error, kQuotedBytes); !text.empty()) causes_.read("NCCL WARN " + text);
  }
  enter(Stage::Concluded);
}

}  // namespace burnin
