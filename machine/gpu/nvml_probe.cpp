#include <fmt/core.h>

#include <algorithm>

#include "machine/gpu/nvml.hpp"
#include "machine/gpu/probe.hpp"

namespace burnin {
namespace {

using namespace nvml;

// So that a storm of events cannot keep a reading from its end.
constexpr int kMaxEventsAtOnce = 4096;

GpuAccess accessAfter(Status status) {
  switch (status) {
    case Status::Success:
    case Status::NotSupported:
    case Status::NoPermission:
    case Status::FunctionNotFound:
      return GpuAccess::Answers;
    case Status::GpuIsLost:
      return GpuAccess::Lost;
    case Status::ResetRequired:
      return GpuAccess::ResetRequired;
    case Status::InsufficientPower:
      return GpuAccess::Unpowered;
  }
  return GpuAccess::Unreadable;
}

/// Questions to one GPU. Any answer may reveal that it is lost or needs a reset.
class Questions {
 public:
  Questions(const Nvml& library, Device device) : library_(library), device_(device) {}

  template <typename... Parameters>
  bool ask(Function<Device, Parameters...> function, std::type_identity_t<Parameters>... arguments) {
    return succeeded(library_.call(function, device_, arguments...));
  }

  /// For a function whose last parameter receives the answer.
  template <typename Value, typename Asked, typename... Arguments>
  std::optional<Value> get(Asked function, Arguments... arguments) {
    Value value{};
    return ask(function, arguments..., &value) ? std::optional{value} : std::nullopt;
  }

  std::string text(Text function) {
    std::array<char, kTextBytes + 1> buffer{};
    return ask(function, buffer.data(), kTextBytes) ? buffer.data() : "";
  }

  std::string driverVersion() const {
    std::array<char, kTextBytes + 1> buffer{};
    return library_.call(kDriverVersion, buffer.data(), kTextBytes) == Status::Success ? buffer.data() : "";
  }

  std::optional<double> watts(Number function) {
    const auto milliwatts = get<unsigned>(function);
    return milliwatts ? std::optional{*milliwatts / 1000.0} : std::nullopt;
  }

  std::optional<bool> mode(Function<Device, unsigned*, unsigned*> function) {
    unsigned current = 0;
    unsigned pending = 0;
    return ask(function, &current, &pending) ? std::optional{current == kEnabled} : std::nullopt;
  }

  std::optional<uint64_t> field(unsigned id, unsigned scope = 0) {
    FieldValue answer{.fieldId = id, .scopeId = scope};
    if (!ask(kFieldValues, 1, &answer) || !succeeded(answer.nvmlReturn)) return std::nullopt;
    if (answer.valueType == kValueUnsigned || answer.valueType == kValueInt) return answer.value.narrow;
    if (answer.valueType == kValueUnsignedLong || answer.valueType == kValueWide) return answer.value.wide;
    return std::nullopt;
  }

  GpuAccess access() const { return access_; }

 private:
  bool succeeded(Status status) {
    // An odd error from one question, such as a link that does not exist, says nothing about the GPU.
    if (const auto access = accessAfter(status); access != GpuAccess::Unreadable) {
      access_ = std::max(access_, access);
    }
    return status == Status::Success;
  }

  const Nvml& library_;
  Device device_;
  GpuAccess access_ = GpuAccess::Answers;
};

DeviceReport identify(Questions gpu) {
  DeviceReport identity{.model = gpu.text(kName), .uuid = gpu.text(kUuid), .serial = gpu.text(kSerial)};
  if (const auto pci = gpu.get<PciInfo>(kPciInfo)) {
    identity.pciAddress = fmt::format("{:04x}:{:02x}:{:02x}.0", pci->domain, pci->bus, pci->device);
  }
  return identity;
}

std::optional<std::vector<Slowdown>> slowdownsOf(Questions& gpu) {
  auto reasons = gpu.get<Wide>(kClockReasons);
  if (!reasons) reasons = gpu.get<Wide>(kOldClockReasons);
  if (!reasons) return std::nullopt;
  std::vector<Slowdown> slowdowns;
  if ((*reasons & kHardwareThermal) != 0) slowdowns.push_back(Slowdown::HardwareThermal);
  if ((*reasons & kPowerBrake) != 0) slowdowns.push_back(Slowdown::PowerBrake);
  // Either of those sets the general bit as well.
  if (slowdowns.empty() && (*reasons & kHardwareSlowdown) != 0) slowdowns.push_back(Slowdown::Hardware);
  if ((*reasons & kSoftwareThermal) != 0) slowdowns.push_back(Slowdown::SoftwareThermal);
  return slowdowns;
}

std::optional<Fabric> fabricOf(Questions& gpu) {
  FabricInfoV2 info{.version = kFabricInfoVersion};
  if (!gpu.ask(kFabricInfo, &info)) {
    const auto old = gpu.get<FabricInfo>(kOldFabricInfo);
    if (!old) return std::nullopt;
    info = {.status = old->status, .state = old->state};
  }
  if (info.state == kFabricUnsupported) return std::nullopt;
  if (info.state == kFabricNotStarted) return Fabric{Fabric::State::NotStarted};
  if (info.state != kFabricCompleted) return Fabric{Fabric::State::Joining};
  // A GPU that has no switch to join completes in this way.
  if (info.status == Status::NotSupported) return std::nullopt;
  if (info.status != Status::Success) return Fabric{Fabric::State::Refused};
  const auto holds = [&](unsigned shift) { return ((info.healthMask >> shift) & 0x3U) == kFabricTrue; };
  return Fabric{
      .degraded = holds(kFabricDegradedShift),
      .badRoutes = holds(kFabricRouteUnhealthyShift),
      .misconfigured = ((info.healthMask >> kFabricConfigurationShift) & 0xfU) > kFabricRightlyConfigured,
      .recovering = holds(kFabricRouteRecoveryShift) || holds(kFabricTimeoutRecoveryShift)};
}

std::optional<uint64_t> sumOf(std::optional<uint64_t> first, std::optional<uint64_t> second) {
  return first && second ? std::optional{*first + *second} : std::nullopt;
}

Nvlink activeLink(Questions& gpu, unsigned index) {
  Nvlink link{.up = true, .toSwitch = gpu.get<unsigned>(kLinkRemoteType, index) == kRemoteIsSwitch};
  link.recoveries = gpu.get<Wide>(kLinkErrors, index, kLinkRecovery);
  if (link.recoveries) {
    link.errors = gpu.get<Wide>(kLinkErrors, index, kLinkFlitCrc);
    // Not every generation counts both.
    if (const auto data = gpu.get<Wide>(kLinkErrors, index, kLinkDataCrc)) {
      link.errors = link.errors.value_or(0) + *data;
    }
  } else {
    // NVLink 5 has counters of its own.
    link.recoveries = gpu.field(kFieldLinkRecoveries, index);
    link.errors =
        sumOf(gpu.field(kFieldLinkReceiveErrors, index), gpu.field(kFieldLinkIntegrityErrors, index));
  }
  return link;
}

/// A link that the GPU does not have may be answered for as if it were down, and NVML's own count may leave
/// out those that are. So the count is at least that of the largest GPU of its generation.
uint64_t linkCountOf(Questions& gpu) {
  int major = 0;
  int minor = 0;
  if (!gpu.ask(kCapability, &major, &minor)) return kMaxNvlinks;
  uint64_t ofGeneration = 18;
  if (major < 9) ofGeneration = major == 8 ? 12 : 6;
  return std::max(ofGeneration, gpu.field(kFieldLinkCount).value_or(0));
}

std::map<unsigned, Nvlink> nvlinksOf(Questions& gpu) {
  const auto count = linkCountOf(gpu);
  std::map<unsigned, Nvlink> links;
  for (unsigned index = 0; index < kMaxNvlinks; ++index) {
    const auto state = gpu.get<unsigned>(kLinkState, index);
    if (state == kEnabled) {
      links[index] = activeLink(gpu, index);
    } else if (state && index < count) {
      links[index] = {};
    }
  }
  return links;
}

void readRepairs(Questions& gpu, GpuSnapshot& snapshot) {
  SramStatus sram{.version = kSramStatusVersion};
  snapshot.sramThresholdExceeded = gpu.ask(kSramStatus, &sram) && sram.thresholdExceeded != 0;
  snapshot.unrepairableMemory =
      gpu.get<UnrepairableMemory>(kUnrepairable).value_or(UnrepairableMemory{}).flag != 0;
  snapshot.retiredPages =
      gpu.field(kFieldRetiredCorrected).value_or(0) + gpu.field(kFieldRetiredUncorrected).value_or(0);
  snapshot.remapPending = gpu.field(kFieldRetirementPending).value_or(0) != 0;

  unsigned correctable = 0;
  unsigned uncorrectable = 0;
  unsigned pending = 0;
  unsigned failed = 0;
  if (gpu.ask(kRemappedRows, &correctable, &uncorrectable, &pending, &failed)) {
    snapshot.remapPending |= pending != 0;
    snapshot.remapFailed = failed != 0;
  }
}

GpuSnapshot snapshotOf(Questions& gpu) {
  const auto virtualization = gpu.get<unsigned>(kVirtualization);
  GpuSnapshot snapshot{.inVirtualMachine = virtualization == kPassthrough || virtualization == kVirtualGpu,
                       .migEnabled = gpu.mode(kMigMode).value_or(false),
                       .eccEnabled = gpu.mode(kEccMode),
                       .corrected = gpu.get<Wide>(kEccErrors, kCorrected, kVolatile),
                       .uncorrected = gpu.get<Wide>(kEccErrors, kUncorrected, kVolatile),
                       .lifetimeCorrected = gpu.get<Wide>(kEccErrors, kCorrected, kAggregate),
                       .lifetimeUncorrected = gpu.get<Wide>(kEccErrors, kUncorrected, kAggregate),
                       .recovery = recoveryActionOf(gpu.field(kFieldRecoveryAction).value_or(0)),
                       .maxPcieWidth = gpu.get<unsigned>(kMaxPcieWidth),
                       .maxPcieGeneration = gpu.get<unsigned>(kMaxPcieGeneration),
                       .pcieReplays = gpu.get<unsigned>(kPcieReplays),
                       .powerLimitWatts = gpu.watts(kPowerLimit),
                       .nvlinks = nvlinksOf(gpu),
                       .fabric = fabricOf(gpu),
                       .vbios = gpu.text(kVbios),
                       .inforom = gpu.text(kInforom),
                       .driver = gpu.driverVersion()};
  // The lower half is the vendor's.
  if (const auto pci = gpu.get<PciInfo>(kPciInfo)) snapshot.deviceId = pci->pciDeviceId >> 16U;
  readRepairs(gpu, snapshot);
  return snapshot;
}

class NvmlProbe final : public GpuProbe {
 public:
  NvmlProbe() {
    unsigned count = 0;
    library_.require(kCount, &count);
    if (library_.call(kCreateEventSet, &events_) != Status::Success) events_ = nullptr;
    for (unsigned index = 0; index < count; ++index) attach(index);
    // A lost GPU has no address. NVML's own order is then the best guess at its place.
    if (std::ranges::none_of(gpus_, [](const auto& gpu) { return gpu.identity.pciAddress.empty(); })) {
      std::ranges::sort(gpus_, {}, [](const auto& gpu) { return gpu.identity.pciAddress; });
    }
    for (size_t i = 0; i < gpus_.size(); ++i) gpus_[i].identity.name = fmt::format("gpu{}", i);
  }

  std::vector<DeviceReport> identities() const override {
    std::vector<DeviceReport> all;
    all.reserve(gpus_.size());
    for (const auto& gpu : gpus_) all.push_back(gpu.identity);
    return all;
  }

  bool hearsXids() const override { return std::ranges::all_of(gpus_, &Attached::registered); }

  GpuReading read(size_t index, bool withSnapshot) const override {
    const auto& attached = gpus_.at(index);
    if (attached.status != Status::Success) return failure(attached.status);
    // Every GPU has memory, so an error here is about the GPU and not about the question.
    Memory memory{};
    const auto status = library_.call(kMemory, attached.device, &memory);
    if (accessAfter(status) != GpuAccess::Answers) return failure(status);

    Questions gpu(library_, attached.device);
    GpuReading reading{.pcieWidth = gpu.get<unsigned>(kPcieWidth),
                       .pcieGeneration = gpu.get<unsigned>(kPcieGeneration),
                       .powerWatts = gpu.watts(kPowerUsage),
                       .temperatureCelsius = gpu.get<unsigned>(kTemperature, kGpuSensor),
                       .clockMhz = gpu.get<unsigned>(kClock, kSmClock),
                       .slowdowns = slowdownsOf(gpu)};
    if (const auto utilization = gpu.get<Utilization>(kUtilization)) reading.busyPercent = utilization->gpu;
    // A GPU without that sensor may answer 0.
    if (const auto celsius = gpu.field(kFieldMemoryTemperature); celsius > 0U)
      reading.memoryTemperatureCelsius = celsius;
    if (withSnapshot) reading.snapshot = snapshotOf(gpu);
    reading.access = gpu.access();
    return reading;
  }

  std::vector<XidEvent> takeXids() override {
    std::vector<XidEvent> xids;
    for (int taken = 0; events_ != nullptr && taken < kMaxEventsAtOnce; ++taken) {
      EventData event{};
      if (library_.call(kWaitForEvent, events_, &event, 0) != Status::Success) break;
      const auto gpu = std::ranges::find(gpus_, event.device, &Attached::device);
      if (event.eventType != kXidEvents || gpu == gpus_.end()) continue;
      xids.push_back({static_cast<size_t>(gpu - gpus_.begin()), event.eventData});
    }
    return xids;
  }

 private:
  struct Attached {
    Device device = nullptr;
    Status status = Status::Success;
    bool registered = false;
    DeviceReport identity;
  };

  void attach(unsigned index) {
    Attached gpu;
    gpu.status = library_.call(kByIndex, index, &gpu.device);
    // The count includes GPUs that belong to other containers.
    if (gpu.status == Status::NoPermission) return;
    if (gpu.status == Status::Success) {
      gpu.identity = identify({library_, gpu.device});
      gpu.registered = events_ != nullptr &&
                       library_.call(kRegisterEvents, gpu.device, kXidEvents, events_) == Status::Success;
    }
    gpus_.push_back(gpu);
  }

  GpuReading failure(Status status) const {
    return {.access = std::max(accessAfter(status), GpuAccess::Unreadable),
            .error = library_.describe(status)};
  }

  Nvml library_;
  EventSet events_ = nullptr;
  std::vector<Attached> gpus_;
};

}  // namespace

std::unique_ptr<GpuProbe> openNvmlProbe() { return std::make_unique<NvmlProbe>(); }

}  // namespace burnin
