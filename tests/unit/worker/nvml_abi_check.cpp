// Compiles only if our declarations of NVML agree with NVIDIA's header. The stand-in shares ours, and cannot
// tell.

#include <nvml.h>

#include <cstddef>
#include <string_view>
#include <type_traits>

#include "machine/gpu/nvml_abi.hpp"

// Old drivers have only the functions that the header now deprecates.
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

namespace burnin::nvml {

/// Whether an argument is passed alike. Handles are opaque, and what any other pointer leads to must be as
/// large.
template <typename Ours, typename Theirs>
constexpr bool isPassedAlike() {
  if constexpr (std::is_same_v<Ours, void*>) {
    return std::is_same_v<Theirs, nvmlDevice_t> || std::is_same_v<Theirs, nvmlEventSet_t>;
  } else if constexpr (std::is_same_v<Ours, FabricInfoV2*>) {
    // Its version field chooses among the header's structs.
    return std::is_same_v<Theirs, nvmlGpuFabricInfoV_t*>;
  } else if constexpr (std::is_pointer_v<Ours> && std::is_pointer_v<Theirs>) {
    return isPassedAlike<std::remove_pointer_t<Ours>, std::remove_pointer_t<Theirs>>();
  } else {
    constexpr size_t kOurBytes = sizeof(Ours);
    return !std::is_pointer_v<Ours> && !std::is_pointer_v<Theirs> && kOurBytes == sizeof(Theirs);
  }
}

template <typename... Ours, typename... Theirs>
constexpr bool isCalledAlike(Function<Ours...> /*ours*/,
                             std::type_identity<nvmlReturn_t(Theirs...)> /*theirs*/) {
  return (isPassedAlike<Ours, Theirs>() && ...);
}

#define SAME_FUNCTION(ours, theirs)                         \
  static_assert(std::string_view{(ours).name} == #theirs && \
                isCalledAlike(ours, std::type_identity<decltype(theirs)>{}))
#define SAME_VALUE(ours, theirs) static_assert(static_cast<Wide>(ours) == static_cast<Wide>(theirs))
#define SAME_FIELD(Ours, ours, Theirs, theirs)                                                        \
  static_assert(sizeof(Ours) == sizeof(Theirs) && offsetof(Ours, ours) == offsetof(Theirs, theirs) && \
                sizeof(Ours::ours) == sizeof(Theirs::theirs))

SAME_FUNCTION(kInit, nvmlInit_v2);
SAME_FUNCTION(kShutdown, nvmlShutdown);
SAME_FUNCTION(kCount, nvmlDeviceGetCount_v2);
SAME_FUNCTION(kByIndex, nvmlDeviceGetHandleByIndex_v2);
SAME_FUNCTION(kByUuid, nvmlDeviceGetHandleByUUID);
SAME_FUNCTION(kName, nvmlDeviceGetName);
SAME_FUNCTION(kUuid, nvmlDeviceGetUUID);
SAME_FUNCTION(kSerial, nvmlDeviceGetSerial);
SAME_FUNCTION(kVbios, nvmlDeviceGetVbiosVersion);
SAME_FUNCTION(kInforom, nvmlDeviceGetInforomImageVersion);
SAME_FUNCTION(kDriverVersion, nvmlSystemGetDriverVersion);
SAME_FUNCTION(kPciInfo, nvmlDeviceGetPciInfo_v3);
SAME_FUNCTION(kMemory, nvmlDeviceGetMemoryInfo);
SAME_FUNCTION(kMemoryV2, nvmlDeviceGetMemoryInfo_v2);
SAME_FUNCTION(kChipLinkMode, nvmlDeviceGetC2cModeInfoV);
SAME_FUNCTION(kMigMode, nvmlDeviceGetMigMode);
SAME_FUNCTION(kEccMode, nvmlDeviceGetEccMode);
SAME_FUNCTION(kEccErrors, nvmlDeviceGetTotalEccErrors);
SAME_FUNCTION(kSramStatus, nvmlDeviceGetSramEccErrorStatus);
SAME_FUNCTION(kRemappedRows, nvmlDeviceGetRemappedRows);
SAME_FUNCTION(kFieldValues, nvmlDeviceGetFieldValues);
SAME_FUNCTION(kPcieWidth, nvmlDeviceGetCurrPcieLinkWidth);
SAME_FUNCTION(kMaxPcieWidth, nvmlDeviceGetMaxPcieLinkWidth);
SAME_FUNCTION(kPcieGeneration, nvmlDeviceGetCurrPcieLinkGeneration);
SAME_FUNCTION(kMaxPcieGeneration, nvmlDeviceGetMaxPcieLinkGeneration);
SAME_FUNCTION(kVirtualization, nvmlDeviceGetVirtualizationMode);
SAME_FUNCTION(kFabricInfo, nvmlDeviceGetGpuFabricInfoV);
SAME_FUNCTION(kOldFabricInfo, nvmlDeviceGetGpuFabricInfo);
SAME_FUNCTION(kCapability, nvmlDeviceGetCudaComputeCapability);
SAME_FUNCTION(kCores, nvmlDeviceGetNumGpuCores);
SAME_FUNCTION(kMaxClock, nvmlDeviceGetMaxClockInfo);
SAME_FUNCTION(kPcieReplays, nvmlDeviceGetPcieReplayCounter);
SAME_FUNCTION(kLinkState, nvmlDeviceGetNvLinkState);
SAME_FUNCTION(kLinkRemoteType, nvmlDeviceGetNvLinkRemoteDeviceType);
SAME_FUNCTION(kLinkErrors, nvmlDeviceGetNvLinkErrorCounter);
SAME_FUNCTION(kPowerUsage, nvmlDeviceGetPowerUsage);
SAME_FUNCTION(kPowerLimit, nvmlDeviceGetEnforcedPowerLimit);
SAME_FUNCTION(kTemperature, nvmlDeviceGetTemperature);
SAME_FUNCTION(kClock, nvmlDeviceGetClockInfo);
SAME_FUNCTION(kUtilization, nvmlDeviceGetUtilizationRates);
SAME_FUNCTION(kClockReasons, nvmlDeviceGetCurrentClocksEventReasons);
SAME_FUNCTION(kOldClockReasons, nvmlDeviceGetCurrentClocksThrottleReasons);
SAME_FUNCTION(kCreateEventSet, nvmlEventSetCreate);
SAME_FUNCTION(kRegisterEvents, nvmlDeviceRegisterEvents);
SAME_FUNCTION(kWaitForEvent, nvmlEventSetWait_v2);

SAME_FIELD(Memory, total, nvmlMemory_t, total);
SAME_FIELD(MemoryV2, total, nvmlMemory_v2_t, total);
SAME_FIELD(MemoryV2, used, nvmlMemory_v2_t, used);
SAME_FIELD(ChipLinkMode, enabled, nvmlC2cModeInfo_v1_t, isC2cEnabled);
SAME_FIELD(PciInfo, domain, nvmlPciInfo_t, domain);
SAME_FIELD(PciInfo, bus, nvmlPciInfo_t, bus);
SAME_FIELD(PciInfo, device, nvmlPciInfo_t, device);
SAME_FIELD(PciInfo, pciDeviceId, nvmlPciInfo_t, pciDeviceId);
SAME_FIELD(Utilization, gpu, nvmlUtilization_t, gpu);
SAME_FIELD(SramStatus, version, nvmlEccSramErrorStatus_t, version);
SAME_FIELD(SramStatus, thresholdExceeded, nvmlEccSramErrorStatus_t, bThresholdExceeded);
SAME_FIELD(FabricInfo, status, nvmlGpuFabricInfo_t, status);
SAME_FIELD(FabricInfo, state, nvmlGpuFabricInfo_t, state);
SAME_FIELD(FabricInfoV2, version, nvmlGpuFabricInfo_v2_t, version);
SAME_FIELD(FabricInfoV2, status, nvmlGpuFabricInfo_v2_t, status);
SAME_FIELD(FabricInfoV2, state, nvmlGpuFabricInfo_v2_t, state);
SAME_FIELD(FabricInfoV2, healthMask, nvmlGpuFabricInfo_v2_t, healthMask);
// NOLINTNEXTLINE(bugprone-sizeof-expression): the field is a handle.
SAME_FIELD(EventData, device, nvmlEventData_t, device);
SAME_FIELD(EventData, eventType, nvmlEventData_t, eventType);
SAME_FIELD(EventData, eventData, nvmlEventData_t, eventData);
SAME_FIELD(FieldValue, fieldId, nvmlFieldValue_t, fieldId);
SAME_FIELD(FieldValue, scopeId, nvmlFieldValue_t, scopeId);
SAME_FIELD(FieldValue, valueType, nvmlFieldValue_t, valueType);
SAME_FIELD(FieldValue, nvmlReturn, nvmlFieldValue_t, nvmlReturn);
SAME_FIELD(FieldValue, value, nvmlFieldValue_t, value);

SAME_VALUE(Status::Success, NVML_SUCCESS);
SAME_VALUE(Status::NotSupported, NVML_ERROR_NOT_SUPPORTED);
SAME_VALUE(Status::NoPermission, NVML_ERROR_NO_PERMISSION);
SAME_VALUE(Status::InsufficientPower, NVML_ERROR_INSUFFICIENT_POWER);
SAME_VALUE(Status::FunctionNotFound, NVML_ERROR_FUNCTION_NOT_FOUND);
SAME_VALUE(Status::GpuIsLost, NVML_ERROR_GPU_IS_LOST);
SAME_VALUE(Status::ResetRequired, NVML_ERROR_RESET_REQUIRED);
SAME_VALUE(kMemoryVersion, nvmlMemory_v2);
SAME_VALUE(kSramStatusVersion, nvmlEccSramErrorStatus_v1);
SAME_VALUE(kFabricInfoVersion, nvmlGpuFabricInfo_v2);
SAME_VALUE(kFabricUnsupported, NVML_GPU_FABRIC_STATE_NOT_SUPPORTED);
SAME_VALUE(kFabricNotStarted, NVML_GPU_FABRIC_STATE_NOT_STARTED);
SAME_VALUE(kFabricCompleted, NVML_GPU_FABRIC_STATE_COMPLETED);
SAME_VALUE(kFabricDegradedShift, NVML_GPU_FABRIC_HEALTH_MASK_SHIFT_DEGRADED_BW);
SAME_VALUE(kFabricRouteRecoveryShift, NVML_GPU_FABRIC_HEALTH_MASK_SHIFT_ROUTE_RECOVERY);
SAME_VALUE(kFabricRouteUnhealthyShift, NVML_GPU_FABRIC_HEALTH_MASK_SHIFT_ROUTE_UNHEALTHY);
SAME_VALUE(kFabricTimeoutRecoveryShift, NVML_GPU_FABRIC_HEALTH_MASK_SHIFT_ACCESS_TIMEOUT_RECOVERY);
SAME_VALUE(kFabricTrue, NVML_GPU_FABRIC_HEALTH_MASK_DEGRADED_BW_TRUE);
SAME_VALUE(kFabricTrue, NVML_GPU_FABRIC_HEALTH_MASK_ROUTE_UNHEALTHY_TRUE);
SAME_VALUE(kPassthrough, NVML_GPU_VIRTUALIZATION_MODE_PASSTHROUGH);
SAME_VALUE(kVirtualGpu, NVML_GPU_VIRTUALIZATION_MODE_VGPU);
SAME_VALUE(kEnabled, NVML_FEATURE_ENABLED);
SAME_VALUE(kEnabled, NVML_DEVICE_MIG_ENABLE);
SAME_VALUE(kCorrected, NVML_MEMORY_ERROR_TYPE_CORRECTED);
SAME_VALUE(kUncorrected, NVML_MEMORY_ERROR_TYPE_UNCORRECTED);
SAME_VALUE(kVolatile, NVML_VOLATILE_ECC);
SAME_VALUE(kAggregate, NVML_AGGREGATE_ECC);
SAME_VALUE(kGpuSensor, NVML_TEMPERATURE_GPU);
SAME_VALUE(kSmClock, NVML_CLOCK_SM);
SAME_VALUE(kRemoteIsSwitch, NVML_NVLINK_DEVICE_TYPE_SWITCH);
SAME_VALUE(kXidEvents, nvmlEventTypeXidCriticalError);
SAME_VALUE(kHardwareSlowdown, nvmlClocksThrottleReasonHwSlowdown);
SAME_VALUE(kSoftwareThermal, nvmlClocksEventReasonSwThermalSlowdown);
SAME_VALUE(kHardwareThermal, nvmlClocksThrottleReasonHwThermalSlowdown);
SAME_VALUE(kPowerBrake, nvmlClocksThrottleReasonHwPowerBrakeSlowdown);
SAME_VALUE(kLinkRecovery, NVML_NVLINK_ERROR_DL_RECOVERY);
SAME_VALUE(kLinkFlitCrc, NVML_NVLINK_ERROR_DL_CRC_FLIT);
SAME_VALUE(kLinkDataCrc, NVML_NVLINK_ERROR_DL_CRC_DATA);
SAME_VALUE(kFieldRetiredCorrected, NVML_FI_DEV_RETIRED_SBE);
SAME_VALUE(kFieldRetiredUncorrected, NVML_FI_DEV_RETIRED_DBE);
SAME_VALUE(kFieldRetirementPending, NVML_FI_DEV_RETIRED_PENDING);
SAME_VALUE(kFieldMemoryTemperature, NVML_FI_DEV_MEMORY_TEMP);
SAME_VALUE(kFieldLinkCount, NVML_FI_DEV_NVLINK_LINK_COUNT);
SAME_VALUE(kFieldLinkReceiveErrors, NVML_FI_DEV_NVLINK_COUNT_RCV_ERRORS);
SAME_VALUE(kFieldLinkIntegrityErrors, NVML_FI_DEV_NVLINK_COUNT_LOCAL_LINK_INTEGRITY_ERRORS);
SAME_VALUE(kFieldLinkRecoveries, NVML_FI_DEV_NVLINK_COUNT_LINK_RECOVERY_EVENTS);
SAME_VALUE(kFieldRecoveryAction, NVML_FI_DEV_GET_GPU_RECOVERY_ACTION);
SAME_VALUE(kValueUnsigned, NVML_VALUE_TYPE_UNSIGNED_INT);
SAME_VALUE(kValueUnsignedLong, NVML_VALUE_TYPE_UNSIGNED_LONG);
SAME_VALUE(kValueWide, NVML_VALUE_TYPE_UNSIGNED_LONG_LONG);
SAME_VALUE(kValueInt, NVML_VALUE_TYPE_SIGNED_INT);
static_assert(kMaxNvlinks >= NVML_NVLINK_MAX_LINKS);
static_assert(kTextBytes >= NVML_DEVICE_UUID_V2_BUFFER_SIZE);
static_assert(kTextBytes >= NVML_DEVICE_NAME_V2_BUFFER_SIZE);

// The headers of older toolkits lack these.
#ifdef NVML_GPU_FABRIC_HEALTH_MASK_SHIFT_INCORRECT_CONFIGURATION
SAME_VALUE(kFabricConfigurationShift, NVML_GPU_FABRIC_HEALTH_MASK_SHIFT_INCORRECT_CONFIGURATION);
SAME_VALUE(kFabricRightlyConfigured, NVML_GPU_FABRIC_HEALTH_MASK_INCORRECT_CONFIGURATION_NONE);
#endif
#ifdef NVML_HAS_UNREPAIRABLE_MEMORY
SAME_FUNCTION(kUnrepairable, nvmlDeviceGetUnrepairableMemoryFlag_v1);
#endif

}  // namespace burnin::nvml
