#pragma once

#include "cli/cluster/records.hpp"
#include "cli/plan/survey.hpp"
#include "core/campaign/model/vendors.hpp"
#include "workloads/settings.hpp"

namespace burnin::cli {

/// A Problem would spoil the campaign, and a Warning might. Unknown is a check that was not permitted.
enum class Grade { Ok, Warning, Problem, Unknown };

struct Diagnosis {
  Grade grade = Grade::Ok;
  std::string message;
  std::string fix;
};

using Diagnoses = std::vector<Diagnosis>;

/// What all checks share.
struct Checkup {
  Cluster& cluster;
  std::shared_ptr<const CampaignSpec> spec;
  /// Those that the campaign selects.
  std::vector<Node> nodes;
  std::unique_ptr<Survey> survey;
  /// The runs that stand for all of the campaign's.
  std::vector<CreateWorkload> samples;
  /// Names that it gives and no node has.
  std::vector<std::string> absentNodes;
  /// The chart's defaults, until checkOperator has found the installed ones.
  workloads::Settings settings;
  bool isNamespaceGiven = false;
};

Diagnoses checkKubernetes(Checkup& checkup);
Diagnoses checkCrds(Checkup& checkup);
Diagnoses checkOperator(Checkup& checkup);
Diagnoses checkMpiOperator(Checkup& checkup);

Diagnoses checkCampaign(Checkup& checkup);
Diagnoses checkHolds(Checkup& checkup);
Diagnoses checkNodes(Checkup& checkup);
Diagnoses checkDevicePlugin(Checkup& checkup);

Diagnoses checkGpuOperator(Checkup& checkup);
Diagnoses checkAutoscaler(Checkup& checkup);

Diagnoses checkRdma(Checkup& checkup);
Diagnoses checkNvlink(Checkup& checkup);

Diagnoses checkArchitectures(Checkup& checkup);
Diagnoses checkDriver(Checkup& checkup);

Diagnoses checkPullSecrets(Checkup& checkup);
Diagnoses checkAdmission(Checkup& checkup);
Diagnoses checkTaints(Checkup& checkup);

/// Such as "3 nodes (a, b, c)".
std::string namedNodes(const std::vector<std::string>& names);

std::vector<std::string> nodesWhere(const Checkup& checkup, const auto& holds) {
  std::vector<std::string> found;
  for (const auto& node : checkup.nodes) {
    if (holds(node)) found.push_back(node.meta.name);
  }
  return found;
}

/// Those of a sample's pod.
std::set<std::string> imagesOf(const CreateWorkload& sample, const workloads::Settings& settings);

}  // namespace burnin::cli
