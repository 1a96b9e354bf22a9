#pragma once

/// The keys that we put on other objects. Users and scripts rely on them.
namespace burnin::names {

inline constexpr const char* kApiVersion = "gpuburnin.io/v1alpha1";
inline constexpr const char* kFinalizer = "gpuburnin.io/free-nodes";
/// Keeps a campaign until its verdicts are queued for the webhook.
inline constexpr const char* kWebhookFinalizer = "gpuburnin.io/webhook";

inline constexpr const char* kFailedTaint = "gpuburnin.io/failed";
inline constexpr const char* kTestingTaint = "gpuburnin.io/testing";
inline constexpr const char* kPendingTaint = "gpuburnin.io/pending";
/// What stands for gpuburnin.io/ in those three where cluster-autoscaler has to pass them over.
inline constexpr const char* kStatusTaintPrefix = "status-taint.cluster-autoscaler.kubernetes.io/gpuburnin-";
inline constexpr const char* kQueueLabel = "kueue.x-k8s.io/queue-name";
inline constexpr const char* kNodeCondition = "BurnInPassed";

inline constexpr const char* kVerdictLabel = "gpuburnin.io/verdict";
/// On a node that is Failed but must not be rebooted for it: it may still run jobs, or it was only drilled.
inline constexpr const char* kNoRemediationLabel = "gpuburnin.io/no-remediation";
inline constexpr const char* kCampaignLabel = "gpuburnin.io/campaign";
inline constexpr const char* kCampaignUidLabel = "gpuburnin.io/campaign-uid";
inline constexpr const char* kScheduleLabel = "gpuburnin.io/schedule";
/// Why the operator made a campaign.
inline constexpr const char* kTriggerLabel = "gpuburnin.io/trigger";
inline constexpr const char* kGateTrigger = "gate";
inline constexpr const char* kCheckTrigger = "check";
inline constexpr const char* kInventoryTrigger = "inventory";
inline constexpr const char* kRetestTrigger = "retest";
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
/// The result behind a failure that has no taint.
inline constexpr const char* kFailedInAnnotation = "gpuburnin.io/failed-in";
/// The value of the taint that lands when the budget has room.
inline constexpr const char* kWithheldAnnotation = "gpuburnin.io/taint-withheld";
/// The verdict that stood before a failure.
inline constexpr const char* kReplacedAnnotation = "gpuburnin.io/replaced-verdict";
inline constexpr const char* kDrillAnnotation = "gpuburnin.io/drill";
/// The reservation of a campaign that yields, which has no taint.
inline constexpr const char* kClaimedByAnnotation = "gpuburnin.io/claimed-by";
/// The campaign that gave a node the pending taint. No gate admits such a node.
inline constexpr const char* kHeldByAnnotation = "gpuburnin.io/held-by";
inline constexpr const char* kRetestAnnotation = "gpuburnin.io/retest";
inline constexpr const char* kRetestAnswerAnnotation = "gpuburnin.io/retest-answer";
inline constexpr const char* kReleaseAnnotation = "gpuburnin.io/release-reason";
/// Autoscalers' own opt-outs, and the list of those that we set and so have to remove.
inline constexpr const char* kNoScaleDownAnnotation = "cluster-autoscaler.kubernetes.io/scale-down-disabled";
inline constexpr const char* kNoDisruptionAnnotation = "karpenter.sh/do-not-disrupt";
inline constexpr const char* kSafeToEvictAnnotation = "cluster-autoscaler.kubernetes.io/safe-to-evict";
inline constexpr const char* kAddedAnnotations = "gpuburnin.io/added-annotations";

}  // namespace burnin::names
