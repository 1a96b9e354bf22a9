#pragma once

/// The keys that we put on other objects. Users and scripts rely on them.
namespace burnin::names {

inline constexpr const char* kApiVersion = "gpuburnin.io/v1alpha1";
inline constexpr const char* kFinalizer = "gpuburnin.io/free-nodes";

inline constexpr const char* kFailedTaint = "gpuburnin.io/failed";
inline constexpr const char* kTestingTaint = "gpuburnin.io/testing";
inline constexpr const char* kPendingTaint = "gpuburnin.io/pending";
inline constexpr const char* kNodeCondition = "BurnInPassed";

inline constexpr const char* kVerdictLabel = "gpuburnin.io/verdict";
inline constexpr const char* kCampaignLabel = "gpuburnin.io/campaign";
inline constexpr const char* kCampaignUidLabel = "gpuburnin.io/campaign-uid";
inline constexpr const char* kTestLabel = "gpuburnin.io/test";
inline constexpr const char* kRunLabel = "gpuburnin.io/run";
/// Tells the launcher of an MPIJob from its workers, which report only for their own node.
inline constexpr const char* kRoleLabel = "gpuburnin.io/role";
inline constexpr const char* kNodeRole = "node";
inline constexpr const char* kLauncherRole = "launcher";
inline constexpr const char* kManagedByLabel = "app.kubernetes.io/managed-by";
inline constexpr const char* kManager = "burnin-operator";
inline constexpr const char* kContainer = "burnin";
/// The ConfigMap that holds the quarantine budget's slots.
inline constexpr const char* kLedger = "burnin-quarantines";

// Each of these two is written together with its taint, so alone it means that a person removed that.
inline constexpr const char* kReservedByAnnotation = "gpuburnin.io/reserved-by";
inline constexpr const char* kResultAnnotation = "gpuburnin.io/result";
inline constexpr const char* kDrillAnnotation = "gpuburnin.io/drill";

}  // namespace burnin::names
