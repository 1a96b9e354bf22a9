#pragma once

#include "core/campaign/model/actions.hpp"
#include "kube/cache.hpp"
#include "workloads/settings.hpp"

namespace burnin::controllers {

/// Turns actions into requests, on one thread, and tells the cache what it wrote.
class Writer {
 public:
  Writer(kube::Cluster& cluster, kube::Cache& cache, const workloads::Settings& settings,
         std::string instance, std::stop_token stop);

  /// Throws if the change did not land, or may not have.
  void perform(const Action& action);

 private:
  void write(const SetFinalizers& change);
  void write(const SetCampaignStatus& change);
  void write(const CreateResult& change);
  void write(const UpdateResults& change);
  void write(const EditNode& change);
  void write(const CreateWorkload& change);
  void write(const DeleteWorkload& change);
  void write(const TryPods& change);
  void write(const DeleteCompanion& change);
  /// Nothing for an empty manifest, or if it is there already.
  void createCompanion(kube::Resource resource, const std::string& collection, const std::string& manifest);
  void write(const SetLedger& change);
  void write(const FleetChange& change);
  void write(const CreateCampaign& change);
  void write(const DeleteObject& change);
  void write(const SetScheduleStatus& change);
  void write(const UpdateRecord& change);
  /// The whole object, of which the cache has only a part. Throws a conflict unless it is still `seen`.
  nlohmann::json fetch(kube::Resource resource, const std::string& path, const Meta& seen);
  void confirm(const Precondition& precondition);
  void confirmAbsent(const std::string& node);
  void emit(const Event& event);

  /// Patches the object only if it is still at `version`, and returns its new one.
  uint64_t patch(kube::Resource resource, const std::string& path, uint64_t version, nlohmann::json body,
                 const char* type = "application/merge-patch+json");
  void sendUnless(int harmlessStatus, const kube::Request& request);
  /// Returns what it has made. An empty manifest makes nothing.
  std::optional<std::string> createIfAbsent(const std::string& collection, const std::string& manifest);

  kube::Client client_;
  kube::Cache* cache_;
  const workloads::Settings* settings_;
  std::string instance_;
  std::stop_token stop_;
};

}  // namespace burnin::controllers
