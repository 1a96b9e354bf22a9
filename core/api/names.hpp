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

// Each of these two is written together with its taint, so alone it means that a person removed that.
inline constexpr const char* kReservedByAnnotation = "gpuburnin.io/reserved-by";
inline constexpr const char* kResultAnnotation = "gpuburnin.io/result";
inline constexpr const char* kDrillAnnotation = "gpuburnin.io/drill";

}  // namespace burnin::names
