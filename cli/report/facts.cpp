#include "cli/report/facts.hpp"

#include <algorithm>
#include <sstream>

#include "core/formats/lines.hpp"

namespace burnin::cli {
namespace {

constexpr std::array<std::string_view, 5> kCounters{"eccCorrected", "eccUncorrected", "pcieReplays",
                                                    "linkDrops", "linkErrors"};

/// After it, the operator lists the machine's type and its count of devices.
std::string_view productLabelOf(const Result& result) {
  return std::string_view{result.spec.product}.substr(0, result.spec.product.text().find(','));
}

bool isGpuDevice(const DeviceReport& device) {
  return !device.serial.empty() || (!device.uuid.empty() && device.name.starts_with("gpu"));
}

DeviceReport deviceIn(const Finding& finding) {
  auto details = finding.details;
  return {finding.device, "", details["uuid"], details["serial"], details["pciAddress"]};
}

/// A GPU that is known from another node is named only by its UUID.
bool isAbout(const Finding& finding, const DeviceReport& device) {
  return (!finding.device.empty() && finding.device == device.name) || isSameGpu(deviceIn(finding), device);
}

std::string quotedForShell(const std::string& word) {
  const auto isPlain = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view{"-_=,.:/%"}.find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, isPlain)) return word;
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? "'\\''" : std::string(1, c);
  return quoted + "'";
}

/// Empty for a user's own command, which may hold secrets, as may options for mpirun.
std::string workerCommandOf(const Test& test, const StoredResult& result, const StepTally& run) {
  const auto seed = run.parameters->find("seed");
  const int devices =
      result.spec.expectedDevices > 0 ? result.spec.expectedDevices : static_cast<int>(gpusOf(result).size());
  const auto invocation = test.kind->invocation(
      {.devices = devices,
       .seed = seed == run.parameters->end() ? 0 : numberIn<uint64_t>(seed->second).value_or(0)});
  if (invocation.runsUsersCommand || run.groupSize > 1) return "";
  std::string command = "burnin-worker";
  const auto& words = invocation.arguments;
  for (size_t i = 0; i < words.size(); ++i) {
    if (words[i] == "--mpirun-option") {
      ++i;
    } else if (!words[i].starts_with("--mpirun-option")) {
      command += " " + quotedForShell(words[i]);
    }
  }
  return command;
}

}  // namespace

std::string settingsOf(const Test& test) {
  const auto invocation = test.kind->invocation({.devices = 1});
  return invocation.image + " " + joined(invocation.arguments, " ");
}

const Test* testNamed(const Campaign& campaign, std::string_view name) {
  if (!campaign.spec) return nullptr;
  for (const auto& step : campaign.spec->steps) {
    if (step.test->name == name) return step.test.get();
  }
  return nullptr;
}

std::string modelOf(const StoredResult& result) {
  if (!result.spec.product.empty()) return std::string{productLabelOf(result)};
  const auto gpu = std::ranges::find_if(result.devices, isGpuDevice);
  return gpu == result.devices.end() ? "" : gpu->model;
}

std::string kindInWords(const StoredResult& result) {
  std::vector<std::string> parts;
  std::istringstream product(result.spec.product.text());
  for (std::string part; std::getline(product, part, ',');) {
    const auto equals = part.find('=');
    if (!part.empty())
      parts.push_back(equals == std::string::npos ? part : part.substr(equals + 1) + " GPUs");
  }
  return parts.empty() ? "unlabelled" : joined(parts, ", ");
}

std::vector<DeviceReport> gpusOf(const StoredResult& result) {
  auto devices = result.devices;
  for (const auto& stored : result.findings) {
    const auto isNamed = [&](const DeviceReport& device) { return isAbout(stored.finding, device); };
    if (std::ranges::none_of(devices, isNamed)) devices.push_back(deviceIn(stored.finding));
  }
  std::erase_if(devices, [](const DeviceReport& device) { return !isGpuDevice(device); });
  return devices;
}

bool blames(const StoredResult& result, const DeviceReport& device) {
  return result.status.verdict == Verdict::Failed &&
         std::ranges::any_of(result.findings, [&](const StoredFinding& stored) {
           return stored.finding.severity == Severity::Fail && isAbout(stored.finding, device);
         });
}

std::vector<Limit> limitsOf(const Test& test, const StoredResult& result, int groupSize) {
  return test.limitsOn({productLabelOf(result), result.spec.expectedDevices}, groupSize);
}

bool isSameGpu(const DeviceReport& a, const DeviceReport& b) {
  if (!a.serial.empty() && !b.serial.empty() && a.serial != b.serial) return false;
  return !a.uuid.empty() && !b.uuid.empty() ? a.uuid == b.uuid : !a.serial.empty() && a.serial == b.serial;
}

std::set<std::string> imagesOf(const NodeSignOff& node) {
  std::set<std::string> images;
  for (const auto& attempt : node.attempts) {
    for (const auto& run : attempt.result->status.runs) {
      if (const auto image = run.parameters->find("image"); image != run.parameters->end())
        images.insert(image->second);
    }
  }
  return images;
}

std::vector<std::string> replayCommandsOf(const Attempt& attempt) {
  std::vector<std::string> commands;
  const auto add = [&](const std::string& command) {
    if (!command.empty() && std::ranges::count(commands, command) == 0) commands.push_back(command);
  };
  const auto& result = *attempt.result;
  for (const auto& stored : result.findings) {
    const auto replay = stored.finding.details.find("replay");
    if (replay != stored.finding.details.end() && stored.finding.severity == Severity::Fail)
      add(replay->second);
  }
  if (!commands.empty()) return commands;
  for (const auto& run : result.status.runs) {
    const auto* test = testNamed(*attempt.campaign, run.test);
    if (run.verdict != Verdict::Passed && test != nullptr) add(workerCommandOf(*test, result, run));
  }
  if (commands.empty() && attempt.ended(Verdict::Failed) && !result.spec.campaign.empty())
    add("burnin retest " + result.spec.node);
  return commands;
}

std::vector<std::string> logLinesOf(const StoredResult& result) {
  std::vector<std::string> lines;
  std::istringstream log(result.log);
  for (std::string line; std::getline(log, line);) {
    if (line.ends_with('\r')) line.pop_back();
    lines.push_back(withoutColours(line));
  }
  return lines;
}

std::vector<Figure> countersOf(const StoredResult& result) {
  auto counters = result.figures;
  std::erase_if(counters, [](const Figure& figure) {
    return figure.device.empty() || std::ranges::count(kCounters, figure.name) == 0;
  });
  return counters;
}

std::map<std::string, std::string> versionsOf(const Sources& sources, const Attempt& attempt) {
  std::map<std::string, std::string> versions;
  const auto& result = *attempt.result;
  const auto node = sources.nodes.find(result.spec.node);
  if (node != sources.nodes.end() && node->second.meta.uid == result.spec.nodeUid) {
    for (const auto& [name, version] : node->second.versions) versions[name + " (today)"] = version;
  }
  for (const auto& run : result.status.runs) {
    for (const auto& [name, value] : *run.parameters) {
      const bool isVersion =
          name == "software" || name == "version" || (name == "image" && run.verdict != Verdict::Passed);
      if (isVersion) versions[run.test + " " + name] = value;
    }
  }
  return versions;
}

}  // namespace burnin::cli
