#pragma once

#include <array>

/// The part of NVML's binary interface that is used, so that building takes no CUDA toolkit.
/// tests/unit/worker/nvml_abi_check.cpp holds it against nvml.h.
namespace burnin::nvml {

using Device = void*;
using EventSet = void*;
using Wide = unsigned long long;

enum class Status : unsigned {
  Success = 0,
  NotSupported = 3,
  NoPermission = 4,
  InsufficientPower = 8,
  FunctionNotFound = 13,
  GpuIsLost = 15,
  ResetRequired = 16,
};

struct Memory {
  Wide total, free, used;
};

struct MemoryV2 {
  unsigned version;
  /// `used` leaves out what the driver reserves.
  Wide total, reserved, free, used;
};

struct ChipLinkMode {
  unsigned enabled;
};

struct PciInfo {
  std::array<char, 16> busIdLegacy;
  unsigned domain, bus, device, pciDeviceId, pciSubSystemId;
  std::array<char, 32> busId;
};

struct Utilization {
  unsigned gpu, memory;
};

struct SramStatus {
  unsigned version;
  std::array<Wide, 11> counts;
  unsigned thresholdExceeded;
};

struct FabricInfo {
  std::array<unsigned char, 16> clusterUuid;
  Status status;
  unsigned cliqueId;
  unsigned char state;
};

struct FabricInfoV2 {
  unsigned version;
  std::array<unsigned char, 16> clusterUuid;
  Status status;
  unsigned cliqueId;
  unsigned char state;
  unsigned healthMask;
};

struct UnrepairableMemory {
  unsigned flag;
};

struct EventData {
  Device device;
  Wide eventType, eventData;
  unsigned gpuInstanceId, computeInstanceId;
};

struct FieldValue {
  unsigned fieldId, scopeId;
  long long timestamp, latencyUsec;
  unsigned valueType;
  Status nvmlReturn;
  union {
    unsigned narrow;
    Wide wide;
  } value;
};

inline constexpr unsigned kSramStatusVersion = sizeof(SramStatus) | 1U << 24U;
inline constexpr unsigned kTextBytes = 96;
inline constexpr unsigned kMaxNvlinks = 36;
inline constexpr unsigned kFabricInfoVersion = sizeof(FabricInfoV2) | 2U << 24U;
inline constexpr unsigned kFabricUnsupported = 0, kFabricNotStarted = 1, kFabricCompleted = 3;
/// Where the fields of a fabric's health mask start. All but the last have two bits, and are kFabricTrue if
/// they hold.
inline constexpr unsigned kFabricDegradedShift = 0, kFabricRouteRecoveryShift = 2,
                          kFabricRouteUnhealthyShift = 4, kFabricTimeoutRecoveryShift = 6,
                          kFabricConfigurationShift = 8;
inline constexpr unsigned kFabricTrue = 1, kFabricRightlyConfigured = 1;
inline constexpr unsigned kPassthrough = 1, kVirtualGpu = 2;
inline constexpr unsigned kFieldRetiredCorrected = 29, kFieldRetiredUncorrected = 30,
                          kFieldRetirementPending = 31, kFieldMemoryTemperature = 82, kFieldLinkCount = 91;
inline constexpr unsigned kMemoryVersion = sizeof(MemoryV2) | 2U << 24U;
inline constexpr unsigned kEnabled = 1;
inline constexpr unsigned kCorrected = 0, kUncorrected = 1;
inline constexpr unsigned kVolatile = 0, kAggregate = 1;
inline constexpr unsigned kGpuSensor = 0;
inline constexpr unsigned kSmClock = 1;
inline constexpr unsigned kRemoteIsSwitch = 2;
inline constexpr Wide kXidEvents = 0x8;
inline constexpr Wide kHardwareSlowdown = 0x8, kSoftwareThermal = 0x20, kHardwareThermal = 0x40,
                      kPowerBrake = 0x80;
inline constexpr unsigned kLinkRecovery = 1, kLinkFlitCrc = 2, kLinkDataCrc = 3;
inline constexpr unsigned kFieldLinkReceiveErrors = 208, kFieldLinkIntegrityErrors = 211,
                          kFieldLinkRecoveries = 215, kFieldRecoveryAction = 230;
inline constexpr unsigned kValueUnsigned = 1, kValueUnsignedLong = 2, kValueWide = 3, kValueInt = 5;

/// A function that returns a Status. Enumerations are passed as unsigned.
template <typename... Parameters>
struct Function {
  const char* name;
};
using Text = Function<Device, char*, unsigned>;
using Number = Function<Device, unsigned*>;

inline constexpr Function<> kInit{"nvmlInit_v2"};
inline constexpr Function<> kShutdown{"nvmlShutdown"};
inline constexpr Function<unsigned*> kCount{"nvmlDeviceGetCount_v2"};
inline constexpr Function<unsigned, Device*> kByIndex{"nvmlDeviceGetHandleByIndex_v2"};
inline constexpr Function<const char*, Device*> kByUuid{"nvmlDeviceGetHandleByUUID"};
inline constexpr Text kName{"nvmlDeviceGetName"};
inline constexpr Text kUuid{"nvmlDeviceGetUUID"};
inline constexpr Text kSerial{"nvmlDeviceGetSerial"};
inline constexpr Text kVbios{"nvmlDeviceGetVbiosVersion"};
inline constexpr Text kInforom{"nvmlDeviceGetInforomImageVersion"};
inline constexpr Function<char*, unsigned> kDriverVersion{"nvmlSystemGetDriverVersion"};
inline constexpr Function<Device, PciInfo*> kPciInfo{"nvmlDeviceGetPciInfo_v3"};
inline constexpr Function<Device, Memory*> kMemory{"nvmlDeviceGetMemoryInfo"};
inline constexpr Function<Device, MemoryV2*> kMemoryV2{"nvmlDeviceGetMemoryInfo_v2"};
inline constexpr Function<Device, ChipLinkMode*> kChipLinkMode{"nvmlDeviceGetC2cModeInfoV"};
inline constexpr Function<Device, unsigned*, unsigned*> kMigMode{"nvmlDeviceGetMigMode"};
inline constexpr Function<Device, unsigned*, unsigned*> kEccMode{"nvmlDeviceGetEccMode"};
inline constexpr Function<Device, unsigned, unsigned, Wide*> kEccErrors{"nvmlDeviceGetTotalEccErrors"};
inline constexpr Function<Device, SramStatus*> kSramStatus{"nvmlDeviceGetSramEccErrorStatus"};
inline constexpr Function<Device, unsigned*, unsigned*, unsigned*, unsigned*> kRemappedRows{
    "nvmlDeviceGetRemappedRows"};
inline constexpr Function<Device, int, FieldValue*> kFieldValues{"nvmlDeviceGetFieldValues"};
inline constexpr Number kPcieWidth{"nvmlDeviceGetCurrPcieLinkWidth"};
inline constexpr Number kMaxPcieWidth{"nvmlDeviceGetMaxPcieLinkWidth"};
inline constexpr Number kPcieGeneration{"nvmlDeviceGetCurrPcieLinkGeneration"};
inline constexpr Number kMaxPcieGeneration{"nvmlDeviceGetMaxPcieLinkGeneration"};
inline constexpr Number kVirtualization{"nvmlDeviceGetVirtualizationMode"};
inline constexpr Function<Device, FabricInfoV2*> kFabricInfo{"nvmlDeviceGetGpuFabricInfoV"};
inline constexpr Function<Device, FabricInfo*> kOldFabricInfo{"nvmlDeviceGetGpuFabricInfo"};
inline constexpr Function<Device, UnrepairableMemory*> kUnrepairable{
    "nvmlDeviceGetUnrepairableMemoryFlag_v1"};
inline constexpr Function<Device, int*, int*> kCapability{"nvmlDeviceGetCudaComputeCapability"};
inline constexpr Number kCores{"nvmlDeviceGetNumGpuCores"};
inline constexpr Function<Device, unsigned, unsigned*> kMaxClock{"nvmlDeviceGetMaxClockInfo"};
inline constexpr Number kPcieReplays{"nvmlDeviceGetPcieReplayCounter"};
inline constexpr Function<Device, unsigned, unsigned*> kLinkState{"nvmlDeviceGetNvLinkState"};
inline constexpr Function<Device, unsigned, unsigned*> kLinkRemoteType{"nvmlDeviceGetNvLinkRemoteDeviceType"};
inline constexpr Function<Device, unsigned, unsigned, Wide*> kLinkErrors{"nvmlDeviceGetNvLinkErrorCounter"};
inline constexpr Number kPowerUsage{"nvmlDeviceGetPowerUsage"};
inline constexpr Number kPowerLimit{"nvmlDeviceGetEnforcedPowerLimit"};
inline constexpr Function<Device, unsigned, unsigned*> kTemperature{"nvmlDeviceGetTemperature"};
inline constexpr Function<Device, unsigned, unsigned*> kClock{"nvmlDeviceGetClockInfo"};
inline constexpr Function<Device, Utilization*> kUtilization{"nvmlDeviceGetUtilizationRates"};
inline constexpr Function<Device, Wide*> kClockReasons{"nvmlDeviceGetCurrentClocksEventReasons"};
inline constexpr Function<Device, Wide*> kOldClockReasons{"nvmlDeviceGetCurrentClocksThrottleReasons"};
inline constexpr Function<EventSet*> kCreateEventSet{"nvmlEventSetCreate"};
inline constexpr Function<Device, Wide, EventSet> kRegisterEvents{"nvmlDeviceRegisterEvents"};
inline constexpr Function<EventSet, EventData*, unsigned> kWaitForEvent{"nvmlEventSetWait_v2"};

}  // namespace burnin::nvml
