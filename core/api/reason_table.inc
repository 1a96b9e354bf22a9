// Every reason that a result, a finding or a node can have. reasons.hpp explains the columns.
// A sentence goes onto nodes and into Events as it stands. docs/reference/reasons.md is made from these
// lines, and adds the /// comment above each.

// REASON(name, verdict, class, handling, sentence)

REASON(AllTestsPassed, Passed, None, None, "every test passed")
REASON(Passed, Passed, None, None, "of one run: it reported work that was right")

REASON(DataCorruption, Failed, WrongAnswer, Replace, "a result was wrong, or like devices agree on another")
REASON(WrongResult, Failed, WrongAnswer, Replace, "HPL's residual failed its check, or nccl-tests counted wrong values")
REASON(KnownBadDevice, Failed, WrongAnswer, Replace, "it has a GPU that gave wrong answers in another node")
REASON(CheckFailed, Failed, WrongAnswer, None, "a line of a custom test matched a pattern for failure")
/// The message has the NUMA node, the values, and the DIMM if EDAC counted errors in one meanwhile.
REASON(MemoryMiscompare, Failed, WrongAnswer, None, "the host's memory gave back other values than were written")
/// The message has the folder, the place in the file, and the disk where sysfs names it.
REASON(DiskMiscompare, Failed, WrongAnswer, None, "a disk gave back other data than was written")
/// NVML says so, Xid 79 appears, or GPUs are missing and one no longer answers on the PCI bus.
REASON(GpuLost, Failed, Hardware, Trust, "a GPU has fallen off the bus")
/// Those are 46, 62, 110, 119, 120, 136, 143, 155, 156, 158, 167, 169 and 173.
REASON(GpuFault, Failed, Hardware, Trust, "the driver reported an Xid for which NVIDIA advises a reset")
/// The evidence is Xid 48, 64, 95 or 140, or the flag for unrepairable memory.
REASON(MemoryFault, Failed, Hardware, Trust, "a GPU's memory failed beyond containment or repair")
/// That is Xid 74, for which DCGM fails a GPU too.
REASON(NvlinkFault, Failed, Hardware, Trust, "the driver reported a fatal NVLink error")
REASON(UncorrectedEcc, Failed, Hardware, Trust, "a GPU counted uncorrected memory errors during the test")
REASON(RowRemapFailed, Failed, Hardware, Trust, "a faulty row of a GPU's memory could not be replaced")
/// That is 63 or more; a T4 or V100 has room for 64.
REASON(RetiredPages, Failed, Hardware, Trust, "a GPU has retired as many pages of its memory as it can")
REASON(SramThresholdExceeded, Failed, Hardware, Trust, "a GPU's uncorrected SRAM errors are past NVIDIA's threshold")
/// A recovery action that this release does not know is only Inconclusive.
REASON(ResetRequired, Failed, Hardware, Trust, "the driver asks for a reset of a GPU, or for a reboot")
/// NVML says so, or Xid 54 appears.
REASON(PowerCable, Failed, Hardware, Trust, "a GPU lacks auxiliary power")
/// Virtual machines seldom have these counters, and firmware that handles errors first may leave them at
/// zero.
REASON(HostFault, Failed, Hardware, Trust, "the host counted an uncorrected memory error or a machine check during the test")
/// The finding names the card, also when the port above it did the counting.
REASON(PcieFault, Failed, Hardware, Trust, "a PCIe link had a fatal error during the test")
/// It shows only in the kernel's log.
REASON(NvSwitchFault, Failed, Hardware, Trust, "the driver reported a fatal error of an NVSwitch")
/// It takes five busy readings in a row. The link is narrower than it was, or has fallen to Gen1. Or it is
/// worse than most siblings' links, and than both card and slot allow; an unknown slot counts only on a board
/// with NVSwitches or at Gen1. If most siblings are at Gen1 or x4 too, the BIOS or a hypervisor may be the
/// cause, and the test is Inconclusive.
REASON(PcieDegraded, Failed, Hardware, None, "a GPU's PCIe link is narrower or slower under load than it should be")
/// It takes a million during the test or a billion in all, and a thousand times as many as most siblings.
/// Without such siblings the counter may be at fault, and the test is Inconclusive.
REASON(CorrectedEccStorm, Failed, Hardware, None, "a GPU has corrected millions of memory errors, and its siblings next to none")
/// A GPU in MIG mode is exempt. Without an NVSwitch, a card with no link up is exempt too, and so is one in a
/// virtual machine. If all GPUs lack links, a switch may be the cause, and the test is Inconclusive. The A800
/// and H800 have fewer links by design.
REASON(NvlinkDown, Failed, Hardware, None, "a GPU has lost NVLinks, or has fewer up than its siblings")
/// Those are wrong results, failed memory, PCIe replays, NVLink and NVSwitch errors, a corrupt InfoROM, a
/// lost GPU, a failed extended diagnostic, a request for a reset, and an Xid that fails a node.
REASON(DiagnosticFailed, Failed, Hardware, None, "one of DCGM's tests found a fault of the hardware")
/// Without `expectedDevices`, it should have as many as when it last passed, and as most machines with its
/// CPUs, memory, GPU product and instance type. A release forgets its own earlier count.
REASON(MissingDevices, Failed, Hardware, None, "the node has fewer devices than it should")
/// At least 3 like nodes must have more. Fewer than 4 nodes, or a tenth of a large fleet, may have as little.
/// The node must never have passed with that amount.
REASON(MissingHardware, Failed, Hardware, None, "it has less memory, fewer cores, adapters or disks, or a narrower link than most like nodes")
/// Its transfers must break down twice with its port up.
REASON(AdapterFailed, Failed, Hardware, None, "an RDMA adapter fails in loopback, where another passes")
/// Too many is at least 10, and more than one in 10¹² bits. Other partners then show which end is at fault.
REASON(LinkFailed, Failed, Hardware, None, "an RDMA link between nodes fails, flaps or has too many errors for the bytes that it carried")
/// It takes 10 readings in a row, or a tenth of all and at least 10; fewer only warn.
REASON(PowerBrake, Failed, Hardware, Domain, "the system's power brake kept a GPU's clock down")
/// It takes as many readings as for `PowerBrake`. As in DCGM, slowdowns only warn on the T4 and the Quadro
/// RTX 6000 and 8000.
REASON(HardwareSlowdown, Failed, Hardware, Domain, "the hardware kept a GPU's clock down")
/// The hardware did so for as many readings as for `PowerBrake`, or the driver's cap held in half of the busy
/// readings and at least 60. On the V100S that cap only warns.
REASON(ThermalSlowdown, Failed, Hardware, Domain, "heat kept a GPU's clock down")
REASON(Slow, Failed, Slow, Domain, "it is slower than its limit allows")
REASON(OutOfLimits, Failed, Slow, Domain, "a measurement other than speed breaks its limit")
/// That takes 3 or 4 crashes where peers never crash, or three campaigns in a row in doubt.
REASON(DidNotFinish, Failed, Hang, None, "it crashes or hangs on work that other nodes finish")
/// An outage does not count if the node was cordoned. Nor does it if its whole failure domain went down
/// within `outageGrace`, or most of it and at least 3 nodes.
REASON(NodeUnstable, Failed, Hang, None, "it rebooted or became NotReady under load too often")
/// It is given `nodes.waitTimeout` to return.
REASON(NodeDown, Failed, Hang, None, "it became NotReady under load and did not come back")

REASON(NoMajority, Inconclusive, WrongAnswer, None, "like devices disagree, and no majority says which is right")
REASON(NotFinite, Inconclusive, WrongAnswer, None, "training gave NaN or infinity on every rank")
REASON(UnexplainedWrongResult, Inconclusive, WrongAnswer, None, "its group gave a wrong answer that followed no node")
/// Its quarantine stays.
REASON(NeedsReplacement, Inconclusive, WrongAnswer, None, "it passed a retest, but the GPU that gave wrong answers may still be there")
REASON(GroupFailed, Inconclusive, Hardware, None, "its group failed, and there were too few partners to tell whose fault that is")
REASON(PartnerFailed, Inconclusive, Hardware, Excuse, "its group's run was lost to another node's fault")
REASON(PairFault, Inconclusive, Hardware, None, "it fails with one other node, and both pass with others")
/// From then on, no node without a domain's label fails for its groups' crashes or speed.
REASON(NetworkSplit, Inconclusive, Hardware, None, "it always passes with some nodes and always fails with others, as across a bad uplink")
/// To tell which it is, test it in a new campaign with a node on its own switch.
REASON(NodeOrUplink, Inconclusive, Hardware, None, "it fails with every partner, but all of them lie beyond an uplink that no pass has crossed")
REASON(GroupFault, Inconclusive, Hardware, None, "its group fails, though the nodes pass in pairs")
/// Most of a domain, and at least 3 nodes, are slow, hot or power-braked alike. Or 3 pairs fail that reach
/// out of it. Without labels, it takes a tenth of the fleet and at least 4 nodes, or 3 with consecutive names
/// that fail their groups alike.
REASON(DomainFault, Inconclusive, Hardware, None, "it shares a fault with its rack, another failure domain or much of the fleet")
/// That covers a second size of machine, a node left out of an upgrade, and any port that is down or slow.
REASON(LessHardware, Inconclusive, Hardware, None, "it has less hardware than like nodes or its own past, and the cause may be shared, intended or outside it")
/// Memory and sizes may be 2.5% short, since the kernel never sees all that is installed.
REASON(NotAsExpected, Inconclusive, Hardware, None, "its inventory differs from spec.nodes.expect")
REASON(DiskError, Inconclusive, Hardware, None, "the scratch space or the volume gave an I/O error")
/// Look at Fabric Manager.
REASON(FabricNotReady, Inconclusive, Hardware, None, "a GPU has not joined its NVLink fabric")
/// The cause may be a switch that serves a rack. While the fabric only recovers, this is a warning.
REASON(FabricDegraded, Inconclusive, Hardware, None, "a GPU's NVLink fabric has lost bandwidth or routes, or is wrongly configured")
/// It is also given for a rail that is down from the start, or waits for a subnet manager. A card's second
/// port is not missed unless most cards have both up. For an SR-IOV virtual function, which goes down with
/// its pod, a drop only warns.
REASON(PortDown, Inconclusive, Hardware, None, "an RDMA port went down during the test")
/// Fewer than three drops only warn.
REASON(PortFlapped, Inconclusive, Hardware, None, "an RDMA port went down and came back")
/// Without a drop of the link, this only warns.
REASON(PortSlow, Inconclusive, Hardware, None, "an RDMA port's rate fell, or is below that of a like port")
/// Many is a tenth, and at least 4. A node that trails those by the whole limit again is judged alone.
REASON(SharedSlowdown, Inconclusive, Slow, None, "it is one of many like nodes that trail by about as much, which points at something that they share")
/// The new speed is their baseline from then on.
REASON(FleetSlowdown, Inconclusive, Slow, None, "it is much slower than it was, and so are its peers")
REASON(PowerLimited, Inconclusive, Slow, None, "it is slow, and its power limit is below that of most peers")
/// If it turned slow and no like node has run since, the whole fleet may have dropped, so a schedule checks a
/// like node next.
REASON(SlowUnconfirmed, Inconclusive, Slow, None, "it breaks a limit, but no run has confirmed that the cause is its own")
/// Use `limits` to fail a slow node.
REASON(BelowMinimum, Inconclusive, Slow, None, "nccl-tests did not reach NCCL_TESTS_MIN_BW")
/// If that is unsettled after 8 crashes, or 16 where no run has finished, it stays Inconclusive.
REASON(ToolFailed, Inconclusive, Hang, Weigh, "the test crashed, and no setting explains it")
REASON(TimedOut, Inconclusive, Hang, Weigh, "the test outlasted its timeout")
REASON(DeviceHung, Inconclusive, Hang, Weigh, "a device finished no work for too long")
REASON(BackendError, Inconclusive, Hang, Weigh, "CUDA or the library for products gave up during the test")
/// Those are speed, power, heat, a link's width and any unknown error.
REASON(DiagnosticUnclear, Inconclusive, Hang, Weigh, "one of DCGM's tests failed in a way that healthy nodes can too")
/// A reading may take 90 seconds.
REASON(NvmlHung, Inconclusive, Hang, None, "a call to NVML did not return")
REASON(SysfsHung, Inconclusive, Hang, None, "a read of sysfs did not return")
REASON(NodeWentDown, Inconclusive, Hang, Excuse, "it or a node of its group rebooted or became NotReady under load")
/// The cause is usually its device plugin.
REASON(NoDevices, Inconclusive, Setting, Unready, "the node offers no devices")
/// The plugin does that after a job's harmless Xid too: restart its pod.
REASON(DevicesWithheld, Inconclusive, Setting, None, "the device plugin withholds some of the node's devices, and no fault was found")
REASON(GpuStackBlocked, Inconclusive, Setting, Unready, "a taint of ours keeps the node's driver or device plugin away")
/// A wrong container runtime, MIG, time-slicing and a GPU that was dead at boot all do that, so it takes
/// `GpuLost` to blame the hardware.
REASON(GpusMissing, Inconclusive, Setting, None, "the test saw fewer GPUs than the node should have")
/// For ten seconds before the test, they held over 5% of a GPU's memory or kept it over 10% busy. Stop them, and
/// retest. A pod that asks for GPUs gives `NodeBusy` instead.
REASON(GpusInUse, Inconclusive, Setting, None, "other processes were using a GPU, so the test did no work")
REASON(MeasurementMissing, Inconclusive, Setting, None, "a limit names something that the run did not measure")
REASON(NotEnoughNodes, Inconclusive, Setting, None, "too few like nodes are left for a group")
REASON(WorkloadRefused, Inconclusive, Setting, None, "the API server kept refusing the workload")
/// The pod is given `startGrace` to find one.
REASON(Unschedulable, Inconclusive, Setting, None, "the scheduler found no place for a pod")
REASON(ImagePullFailed, Inconclusive, Setting, None, "the image could not be pulled")
REASON(ToolMissing, Inconclusive, Setting, None, "the image lacks a program that the test needs")
REASON(InvalidCommand, Inconclusive, Setting, None, "mpirun cannot start the command as it is written")
REASON(InvalidPattern, Inconclusive, Setting, None, "a custom test's pattern cannot be used")
REASON(InvalidInput, Inconclusive, Setting, None, "the worker, HPL or NCCL refused its input")
REASON(InvalidSize, Inconclusive, Setting, None, "the problem's size or grid does not fit")
/// A list is too short, leaves the pod's cpuset, repeats a GPU, or names a GPU or a port that the pod lacks.
REASON(InvalidPlacement, Inconclusive, Setting, None, "the pod cannot meet an affinity list or a choice of GPUs")
REASON(InvalidReference, Inconclusive, Setting, None, "the training reference is damaged")
REASON(ReferenceMissing, Inconclusive, Setting, None, "the training reference does not exist")
REASON(NoSharedStep, Inconclusive, Setting, None, "the run reached none of its reference's steps")
REASON(UnlikeRanks, Inconclusive, Setting, None, "the ranks of one run differ in their hardware or software")
/// Each rank first computes one batch twice. A rank that fails this while most others pass is blamed.
REASON(NotDeterministic, Inconclusive, Setting, None, "the model does not repeat itself on this software")
REASON(PrecisionUnsupported, Inconclusive, Setting, None, "the GPU does not compute in the chosen precision")
REASON(OutOfMemory, Inconclusive, Setting, None, "the test ran out of memory")
REASON(DriverMismatch, Inconclusive, Setting, None, "the driver does not suit the image")
REASON(SharedMemoryTooSmall, Inconclusive, Setting, None, "/dev/shm is too small")
/// The worker tries to lock 4 GiB.
REASON(MemoryLockLimited, Inconclusive, Setting, None, "the pod may not lock enough memory for RDMA")
REASON(ImexUnavailable, Inconclusive, Setting, None, "NVLink between nodes needs an IMEX channel, which the pod lacks")
/// Turn the IOMMU off or boot with `iommu=pt`, and turn off ACS on the PCIe switches. A few wrong words on
/// one link, or with one GPU, are `DataCorruption`.
REASON(PeerCopiesBlocked, Inconclusive, Setting, None, "copies between GPUs are lost or spoiled, as under an IOMMU or PCIe ACS")
/// It can open no `/dev/infiniband/uverbs*`, or a rail lacks its provider, its RoCE address, a route to its
/// partner or a subnet manager.
REASON(RdmaUnavailable, Inconclusive, Setting, None, "the pod has no working RDMA device")
/// `pod.rdma.count: 0` asks for TCP.
REASON(TcpFallback, Inconclusive, Setting, None, "the run used TCP on nodes that have RDMA")
/// A node or a pod lacks some, or `NCCL_IB_HCA` or `UCX_NET_DEVICES` leaves them out. `pod.rdma.count` allows
/// that.
REASON(AdaptersUnused, Inconclusive, Setting, None, "the run used only some of the adapters of the node's fabric")
/// It is also given for a tray that shares its clique with no other, while most like nodes do.
REASON(NvlinkLeftOut, Inconclusive, Setting, None, "the nodes share an NVLink domain, but the run did not use it")
/// It needs libfabric, and for NCCL aws-ofi-nccl.
REASON(EfaUnsupported, Inconclusive, Setting, None, "the nodes have EFA, but the image lacks the libraries for it")
REASON(NoAdapters, Inconclusive, Setting, Skip, "the node has no RDMA adapter")
REASON(PortInUse, Inconclusive, Setting, Retry, "the node's port for SSH is taken")
REASON(NetworkError, Inconclusive, Setting, None, "UCX or NVSHMEM could not use the network")
/// Usual causes are a missing library, too few slots, no interface for NCCL and a wrong option.
REASON(LaunchFailed, Inconclusive, Setting, None, "the test's ranks could not be started")
/// Examples are persistence mode, a library, Fabric Manager and a GPU that is in use.
REASON(DcgmMisconfigured, Inconclusive, Setting, None, "only DCGM's checks of the set-up failed")
REASON(NothingTested, Inconclusive, Setting, None, "the tool had nothing to test, or skipped it all")
REASON(BackendUnavailable, Inconclusive, Setting, None, "CUDA or the library for products did not start")
REASON(NvmlUnavailable, Inconclusive, Setting, None, "NVML did not load, or returned an error")
REASON(UnsupportedResource, Inconclusive, Setting, None, "without a cluster, nothing can count these devices")
/// It is also given for a node whose failure had been traced to it in pairs.
REASON(LimitMended, Inconclusive, Setting, None, "it had failed a limit that was then changed, and did not run all of its tests")
REASON(NothingToRun, Inconclusive, Setting, None, "every test needs several nodes, and there is no cluster")
REASON(Evicted, Inconclusive, Harness, Retry, "a pod of the run was evicted")
REASON(PodFailed, Inconclusive, Harness, Retry, "the kubelet ended a pod of the run")
REASON(PodLost, Inconclusive, Harness, Retry, "a pod of the run was deleted")
REASON(JobFailed, Inconclusive, Harness, Retry, "the run's job failed without a report")
REASON(Interrupted, Inconclusive, Harness, Retry, "a signal ended the test")
REASON(NodeUnreachable, Inconclusive, Harness, Retry, "the launcher could not reach a node, or lost it")
REASON(NoResult, Inconclusive, Harness, Retry, "the test ended without a result, or with a part of one")
REASON(WorkerError, Inconclusive, Harness, Retry, "the worker itself failed")
REASON(GarbledResult, Inconclusive, Harness, None, "the pod's termination message is no result document")
REASON(NoEvidence, Inconclusive, Harness, None, "the test ended well, but showed no checked work")
REASON(NoWork, Inconclusive, Harness, None, "a device computed nothing")
REASON(ContainerNotStarted, Inconclusive, Harness, None, "the kubelet could not start a container")
REASON(NotStarted, Inconclusive, Harness, None, "the run's pods were not made, or did not start within an hour")
REASON(WrongNode, Inconclusive, Harness, None, "a pod ran on a node that was not its own")
REASON(SshUnavailable, Inconclusive, Harness, None, "the run's key or SSH server is unusable")
/// The engine has 3 minutes to answer.
REASON(DcgmUnavailable, Inconclusive, Harness, None, "DCGM's host engine died or did not answer")
/// The limit is 64 KiB.
REASON(LineTooLong, Inconclusive, Harness, None, "a custom test printed a line too long to read")
/// In a campaign the node waits for like nodes, and fails if more of them got that work right than wrong.
REASON(BackendUnreliable, Inconclusive, Harness, None, "a result was wrong, but no like device has done that kernel rightly with the same software")
REASON(CheckerBlind, Inconclusive, Harness, None, "a check missed an error that was planted to test it")
REASON(FaultMissed, Inconclusive, Harness, None, "an injected fault went unnoticed")

REASON(NodeBusy, Stopped, Setting, None, "another pod is using the node's devices")
REASON(NodeNotReady, Stopped, Setting, Unready, "the node is not Ready")
REASON(NodeReserved, Stopped, Setting, None, "another campaign has reserved the node")
REASON(NoPartners, Stopped, Setting, None, "the rest of its group is not free")
REASON(Cordoned, Stopped, Setting, Unready, "the node is cordoned, and the campaign does not include such nodes")
REASON(Quarantined, Stopped, Setting, None, "the node is quarantined, and the campaign does not include such nodes")
REASON(Excluded, Stopped, Setting, None, "the node was added to spec.nodes.exclude")
REASON(MigEnabled, Stopped, Setting, Unready, "MIG slices the node's GPUs, and tests need them whole")
REASON(GpusShared, Stopped, Setting, Unready, "the node's GPUs are time-sliced or under MPS, and tests need them whole")
REASON(NodeNotFound, Stopped, Setting, None, "no node had this name at the start")
REASON(NodeGone, Stopped, Setting, None, "the node was deleted during the campaign")
REASON(ReservationRefused, Stopped, Setting, None, "the API server refused our taint")
REASON(UntoleratedTaint, Stopped, Setting, Unready, "the node has a taint that the tests' pods do not tolerate")
REASON(PodSecurityForbids, Stopped, Setting, None, "the namespace's Pod Security level forbids what a test's pod needs")
REASON(ReservationRemoved, Stopped, Setting, None, "somebody removed our reservation, which is not made again")
REASON(Preempted, Stopped, Setting, None, "a check gave way to other work")
REASON(DeadlineExceeded, Stopped, Setting, None, "the campaign's deadline passed")
REASON(Stopped, Stopped, Setting, None, "somebody stopped the campaign")
REASON(Queued, Stopped, Setting, None, "its run waits for a queue or a scheduler to admit it")
REASON(FabricOutOfReach, Stopped, Setting, None, "the platform gives pods its fabric only with settings that the campaign lacks")
REASON(UnknownMeasurement, Stopped, Setting, None, "a limit names something that its test never measures")
REASON(GroupTooLarge, Stopped, Setting, None, "a test needs more nodes at once than the campaign allows")
REASON(UnknownTopologyKey, Stopped, Setting, None, "no node has the label of a failure domain")
REASON(DrillNodeNotSelected, Stopped, Setting, None, "the drill's node is not among those selected")
REASON(InvalidSpec, Stopped, Setting, None, "the spec cannot be read")
REASON(NothingToTest, Stopped, Setting, None, "none of the tests applies to this node")

/// That is any Xid which fails no node, except 45, 154, 171 and 172, which only follow others. A serious one
/// shows in the recovery action or a link's state.
REASON(XidSeen, Warning, Hardware, None, "the driver reported an Xid that applications cause too")
/// That is 100 or more.
REASON(CorrectedEcc, Warning, Hardware, None, "a GPU corrected many memory errors during the test")
REASON(EarlierEccErrors, Warning, Hardware, None, "a GPU had uncorrected memory errors before the test")
REASON(RowRemapPending, Warning, Hardware, None, "a row or page of a GPU's memory is replaced at the next reset")
REASON(PcieNarrow, Warning, Hardware, None, "a GPU's PCIe link is narrow, perhaps by design")
/// That is more than 8 a minute.
REASON(PcieReplays, Warning, Hardware, None, "a GPU's PCIe link had to repeat many packets")
REASON(NvlinkErrors, Warning, Hardware, None, "an NVLink corrected errors during the test")
REASON(PeerDrainRequested, Warning, Hardware, None, "the driver asks for traffic between GPUs to be drained")
/// The counters are `symbol_error`, `port_rcv_errors`, `link_error_recovery`, `local_link_integrity_errors`
/// and `excessive_buffer_overrun_errors`.
REASON(PortErrors, Warning, Hardware, None, "an RDMA port counted errors during the test")
REASON(PortCounterFull, Warning, Hardware, None, "an RDMA port's error counter is at its largest value")
REASON(DiagnosticWarning, Warning, Hardware, None, "one of DCGM's tests warned")
/// That GPU gave no wrong answers there.
REASON(DeviceFailedBefore, Warning, Hardware, None, "it has a GPU that failed in another node")
REASON(OddLinks, Warning, Hardware, None, "its GPUs are linked otherwise than those of most peers")
REASON(HostErrors, Warning, Hardware, None, "the host corrected memory errors or machine checks during the test")
REASON(PcieErrors, Warning, Hardware, None, "a PCIe link counted errors that it recovered from")
REASON(AdapterErrors, Warning, Hardware, None, "the kernel logged trouble with an RDMA adapter")
/// A counter of corrected errors must have reached 100.
REASON(EarlierFault, Warning, Hardware, None, "the kernel's log or counters show a fault from before the test")
REASON(SlowAtTimes, Warning, Slow, None, "some of its runs were slow")
REASON(OutOfLimitsAtTimes, Warning, Slow, None, "some of its runs broke a limit")
REASON(BehindPeers, Warning, Slow, None, "it clearly trails its peers, but by too little to fail")
REASON(SlowerThanBefore, Warning, Slow, None, "it is slower than it was, but keeps up with its peers")
REASON(BelowFloor, Warning, Slow, None, "it is below a floor that only warns")
REASON(AboveCeiling, Warning, Slow, None, "it is above a ceiling that only warns")
/// In its median kernel it reaches less than 70% of their median.
REASON(SlowDevice, Warning, Slow, None, "a device is far slower than its siblings")
REASON(RunDidNotFinish, Warning, Hang, None, "a run on this node alone crashed or hung")
REASON(GroupFailedOnce, Warning, Hang, None, "its group crashed or was slow once, and never again")
REASON(EccDisabled, Warning, Setting, None, "ECC is off, so memory errors go unseen")
REASON(PowerLimitLow, Warning, Setting, None, "a GPU's power limit is below its siblings'")
REASON(OddPowerLimit, Warning, Setting, None, "its power limit differs from that of most peers")
REASON(OddInventory, Warning, Setting, None, "a version or a setting differs from that of most like nodes")
REASON(TestSkipped, Warning, Setting, None, "a test was left out, since the node has nothing for it to work on")
REASON(DiskUntested, Warning, Setting, None, "the scratch space is too small, or is not on a disk")
/// Far less is under half. A full page cache on GB200 does that, unless the pod has `SYS_NICE`.
REASON(HostUntested, Warning, Setting, None, "a socket was not measured, or far less memory was stressed than was asked for")
REASON(NoGpuDirect, Warning, Setting, None, "RDMA could not use the GPUs' memory, and was tested through the host's")
REASON(KernelLogUnreadable, Warning, Setting, None, "the test was to read the kernel's log, and could not")
REASON(PortInactive, Warning, Setting, None, "an RDMA port waits for a subnet manager, or was switched off")
REASON(FarNic, Warning, Setting, None, "a rank could not use the adapter nearest to its GPU")
/// `nvidia-smi` is absent, failed or took over a minute, or its matrix is unreadable or lacks a GPU.
REASON(Unpinned, Warning, Setting, None, "the ranks were not placed by the node's topology")
/// A comparison needs 3 like nodes, this one included. Floors still apply, and a GPU is still compared with
/// its siblings.
REASON(TooFewPeers, Warning, Setting, None, "too few like nodes ran the test for their speeds to be compared")
/// Save a new one after an upgrade of the driver or the image.
REASON(NotComparable, Warning, Setting, None, "the training reference is of other hardware, software or settings")
REASON(TestsSkipped, Warning, Setting, None, "DCGM skipped some of its tests")
REASON(NodeLeftOut, Warning, Setting, None, "of a campaign: a node matches the selector, but shows no sign of the resource")
REASON(KernelsSkipped, Warning, Harness, None, "a kernel that the GPU should run was refused, or its library is known to be faulty")
REASON(UnitsMissed, Warning, Harness, None, "a kernel reached only some of the GPU's multiprocessors")
/// A container that loses its device permissions sees the same.
REASON(GpuUnreadable, Warning, Harness, None, "NVML returned an error for a GPU")

REASON(AwaitingPeers, None, None, None, "its results have yet to be compared with those of other nodes")
REASON(AwaitingQuota, None, None, None, "it waits for other tests to leave room in the namespace's quota")
REASON(Finishing, None, None, None, "the group's other pods have yet to report")
REASON(Released, None, None, None, "a person or a retest has ended the node's failure")
REASON(Reopened, None, None, None, "the node came under suspicion after it had passed, and its pass was taken back")
REASON(TestSuspect, None, None, None, "most like nodes that ran the test failed alike, so the failure does not count")
REASON(Undecidable, None, None, None, "the campaign's stored results make no sense")
REASON(NoNodesSelected, None, None, None, "spec.nodes matches no node")
REASON(ResultsDeleted, None, None, None, "somebody deleted results of the campaign")
REASON(NotApplicable, None, None, None, "the test has nothing to do on this machine alone")
REASON(InProgress, None, None, None, "in a report, the node is not through yet")
REASON(TestsMissing, None, None, None, "in a report, the node passed only some of the tests")
REASON(HoldsFailedGpu, None, None, None, "in a report, the node has a GPU that failed in another")
