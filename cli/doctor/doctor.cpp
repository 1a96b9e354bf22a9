#include "cli/doctor/doctor.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/doctor/checkup.hpp"
#include "cli/input/campaign_file.hpp"
#include "cli/output/console.hpp"
#include "cli/output/json.hpp"
#include "cli/output/words.hpp"
#include "core/campaign/model/device_counts.hpp"
#include "core/campaign/schedule/admission.hpp"
#include "core/spec/campaign_reader.hpp"

namespace burnin::cli {
namespace {

constexpr auto kChecks = std::to_array<std::pair<const char*, Diagnoses (*)(Checkup&)>>({
    {"Kubernetes", checkKubernetes},
    {"CRDs", checkCrds},
    {"Operator", checkOperator},
    {"Campaign", checkCampaign},
    {"Nodes", checkNodes},
    {"Device plugin", checkDevicePlugin},
    {"GPU Operator", checkGpuOperator},
    {"Taints", checkTaints},
    {"Holds", checkHolds},
    {"Pull secrets", checkPullSecrets},
    {"Pod admission", checkAdmission},
    {"MPI Operator", checkMpiOperator},
    {"RDMA", checkRdma},
    {"NVLink", checkNvlink},
    {"Architecture", checkArchitectures},
    {"Driver", checkDriver},
    {"Autoscaler", checkAutoscaler},
});

constexpr std::array kGradeNames{"Ok", "Warning", "Problem", "Unknown"};
constexpr std::array kGradeStyles{Style::Good, Style::Doubtful, Style::Bad, Style::Doubtful};

using Findings = std::vector<std::pair<const char*, Diagnosis>>;

void selectNodes(Checkup& checkup) {
  const auto& choice = checkup.spec->nodes;
  auto fleet = fleetFromCluster(checkup.cluster);
  checkup.cluster.get("/apis/resource.nvidia.com/v1beta1", "NVIDIA's resources",
                      [&](const kube::Element& /*group*/) { fleet.servesComputeDomains = true; });
  for (const auto& name : choice.names) {
    if (!fleet.nodes.contains(name) && !choice.exclude.contains(name)) checkup.absentNodes.push_back(name);
  }
  for (const auto& [name, node] : fleet.nodes) {
    const bool isNamed = choice.names.contains(name) || isSelected(choice, node, nullptr);
    if (isNamed && !choice.exclude.contains(name)) checkup.nodes.push_back(node);
  }
  // The pods are worth trying before any node has joined.
  const bool hasDevices = std::ranges::any_of(checkup.nodes, [&](const Node& node) {
    return choice.resource.empty() || node.count(choice.resource).allocatable > 0;
  });
  checkup.survey =
      std::make_unique<Survey>(*checkup.spec, hasDevices ? fleet : exampleFleet(*checkup.spec, {}));
  checkup.samples = sampleWorkloads(checkup.survey->context(), checkup.survey->pools());
  for (auto& sample : checkup.samples) sample.campaign = {"doctor", "doctor"};
  std::ranges::sort(checkup.nodes, inNaturalOrder,
                    [](const Node& node) { return std::string_view{node.meta.name}; });
}

Findings examine(Checkup& checkup) {
  Findings findings;
  for (const auto& [name, check] : kChecks) {
    try {
      for (auto& diagnosis : check(checkup)) findings.emplace_back(name, std::move(diagnosis));
    } catch (const Forbidden& refusal) {
      findings.emplace_back(name, Diagnosis{Grade::Unknown, refusal.what()});
    }
  }
  return findings;
}

void printFindings(const Findings& findings) {
  const Console console{stdout};
  for (const auto& [name, diagnosis] : findings) {
    const auto grade = static_cast<size_t>(diagnosis.grade);
    console.print({{fmt::format("{:<9}", kGradeNames.at(grade)), kGradeStyles.at(grade)},
                   {fmt::format("{:<15}", name), Style::Heading},
                   diagnosis.message});
    if (!diagnosis.fix.empty()) console.print({fmt::format("{:>24}", "fix: "), diagnosis.fix});
  }
}

}  // namespace

std::string namedNodes(const std::vector<std::string>& names) {
  return fmt::format("{} ({})", counted(std::ssize(names), "node"), listed(names, 3));
}

ExitCode doctor(const DoctorOptions& options) {
  if (!options.ns.empty() && !isObjectName(options.ns))
    throw UsageError(printable("'" + options.ns + "' is not the name of a namespace"));
  Cluster cluster{options.cluster};
  Checkup checkup{.cluster = cluster,
                  .settings = {.ns = options.ns.empty() ? "gpu-burnin" : options.ns},
                  .isNamespaceGiven = !options.ns.empty()};
  checkup.spec = options.file.empty()
                     ? std::make_shared<const CampaignSpec>(readCampaignSpec(
                           nlohmann::json::parse(R"({"profile": "acceptance", "nodes": {"selector": {}}})")))
                     : readCampaignFile(options.file, options.campaign).settings;
  selectNodes(checkup);
  const auto findings = examine(checkup);
  const auto gradeOf = [](const auto& finding) { return finding.second.grade; };
  const auto problems = std::ranges::count(findings, Grade::Problem, gradeOf);
  const auto warnings = std::ranges::count(findings, Grade::Warning, gradeOf);
  if (options.format == Format::Json) {
    const auto entry = [](const auto& finding) {
      const auto& [grade, message, fix] = finding.second;
      return json::object({{"check", finding.first},
                           {"grade", kGradeNames.at(static_cast<size_t>(grade))},
                           {"message", message},
                           {"fix", fix}});
    };
    printJson({{"problems", problems}, {"warnings", warnings}, {"checks", arrayOf(findings, entry)}});
  } else {
    printFindings(findings);
    Console{stdout}.print();
    Console{stdout}.print(
        {fmt::format("{} and {} for {}", counted(problems, "problem"), counted(warnings, "warning"),
                     options.file.empty() ? "the acceptance profile on every GPU node" : "this campaign")});
  }
  const auto refused = std::ranges::find(findings, Grade::Unknown, gradeOf);
  if (refused != findings.end()) throw UsageError(refused->second.message);
  return problems > 0 ? ExitCode::Failed : ExitCode::Passed;
}

}  // namespace burnin::cli
