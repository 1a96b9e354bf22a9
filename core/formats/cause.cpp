#include "core/formats/cause.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "core/api/reasons.hpp"
#include "core/api/text.hpp"
#include "core/formats/lines.hpp"
#include "core/formats/log_status.hpp"

namespace burnin {
namespace {

struct Kind {
  std::string_view name;
  std::string_view hint;
};

constexpr Kind kGpuFault{
    "gpu-fault", "The driver reports faulty hardware. Verify the hosts' kernel logs to find the GPU."};
constexpr Kind kInput{"illegal-input", "Check HPL.dat, and start as many ranks as P x Q."};
constexpr Kind kMemory{"out-of-memory",
                       "Use a smaller problem, and check that nothing else holds the memory."};
constexpr Kind kCuda{"cuda",
                     "Check that the driver suits the image, and verify the hosts' kernel logs for Xids."};
constexpr Kind kNccl{
    "nccl",
    "Run again with NCCL_DEBUG=INFO. Check NCCL_SOCKET_IFNAME, NCCL_IB_HCA and the other hosts' logs."};
constexpr Kind kNcclLockedMemory{
    "nccl", "RDMA could not lock memory. Set ulimit -l unlimited, or give the pod IPC_LOCK."};
constexpr Kind kImex{
    "nccl", "NVLink between nodes needs an IMEX channel. Give the pod one, or set NCCL_MNNVL_ENABLE=0."};
constexpr Kind kUnlikeNics{"nccl",
                           "The hosts' NICs are of different link types. Choose one type with NCCL_IB_HCA."};
constexpr Kind kTimeLimit{
    "time-limit",
    "The scheduler ended the job. Allow more time or less work, and check that it did not hang."};
constexpr Kind kNodeLost{"node-lost",
                         "A host stopped answering. Check whether it is up, and verify its kernel log."};
constexpr Kind kCancelled{"cancelled", "A person or the scheduler stopped the job. Run it again."};
constexpr Kind kLockedMemory{
    "ucx", "RDMA could not lock memory. Set ulimit -l unlimited, or give the pod IPC_LOCK."};
constexpr Kind kUcx{"ucx", "Check the RDMA devices, UCX_NET_DEVICES and UCX_TLS."};
constexpr Kind kNvshmem{"nvshmem", "Without GPUDirect RDMA, set HPL_USE_NVSHMEM=0."};
constexpr Kind kLaunch{"launch",
                       "Check the hostfile, its slots, SSH between the hosts and the program's path."};
constexpr Kind kSignal{
    "signal", "A rank crashed or was killed. Check that host's kernel log for Xids and the OOM killer."};
constexpr Kind kOther{"error", "Read the log from the quoted line on."};

enum class Quote {
  Sign,
  /// The message that follows the sign.
  Message,
  /// The message between single quotes.
  Quoted,
};

struct Sign {
  std::string_view text;
  Kind kind;
  Quote quote = Quote::Sign;
  /// Healthy runs print it too.
  bool survivable = false;
};

/// Causes come before their consequences.
constexpr auto kSigns = std::to_array<Sign>({
    {"uncorrectable ECC error", kGpuFault},
    {"uncorrectable NVLink error", kGpuFault},
    {"fallen off the bus", kGpuFault},
    {"GPU is lost", kGpuFault},
    {"out of memory", kMemory},
    {"Out Of Memory", kMemory},
    {"Out of memory", kMemory},
    {"Memory allocation failed", kMemory},
    {"oom-kill", kMemory},
    {"oom_kill", kMemory},
    {"OOMKilled", kMemory},
    {">>> ", kInput, Quote::Message},
    {"Illegal input", kInput},
    // Other ranks then print errors of their own, so NCCL's last warning would not do.
    {"Call to ibv_reg_mr", kNcclLockedMemory, Quote::Sign, true},
    {"Call to ibv_create_cq", kNcclLockedMemory, Quote::Sign, true},
    {"Check the IMEX", kImex, Quote::Sign, true},
    {"is incompatible with the local", kUnlikeNics, Quote::Sign, true},
    {"Test CUDA failure", kCuda, Quote::Quoted},
    {"unhandled cuda error", kCuda},
    {"CUDART Error", kCuda},
    {"CUDA error", kCuda},
    {"DUE TO NODE FAILURE", kNodeLost},
    {"NCCL failure", kNccl, Quote::Quoted},
    {"NCCL error", kNccl, Quote::Quoted},
    {"DUE TO TIME LIMIT", kTimeLimit},
    {"DeadlineExceeded", kTimeLimit},
    {"job killed: walltime", kTimeLimit},
    {"TERM_RUNLIMIT", kTimeLimit},
    {"CANCELLED AT", kCancelled},
    {"lost communication with", kNodeLost},
    {"not enough slots", kLaunch},
    {"unable to reliably start", kLaunch},
    {"unable to launch", kLaunch},
    {"error while loading shared libraries", kLaunch},
    {"ssh: ", kLaunch, Quote::Message},
    {"ibv_reg_mr", kLockedMemory, Quote::Sign, true},
    {"ibv_create_cq", kLockedMemory, Quote::Sign, true},
    {"UCX  ERROR", kUcx, Quote::Message, true},
    {"UCX ERROR", kUcx, Quote::Message, true},
    {"non-zero status: ", kNvshmem, Quote::Message, true},
    {"HPL ERROR:", kOther, Quote::Message},
    {"Caught signal", kSignal},
    {"exited on signal", kSignal},
    {"Segmentation fault", kSignal},
    {"Bus error", kSignal},
    {"Test failure", kOther},
    {"MPI_ABORT was invoked", kOther},
    {"exited with non-zero status", kOther},
    {"Exited with exit code", kOther},
});

/// For each of a sign's first bytes, and each value: the signs that have it there, as bits.
constexpr auto kSignsByByte = [] {
  static_assert(kSigns.size() <= 64);
  std::array<std::array<uint64_t, 256>, 3> signs{};
  for (size_t rank = 0; rank < kSigns.size(); ++rank) {
    for (size_t i = 0; i < signs.size(); ++i)
      signs[i][static_cast<uint8_t>(kSigns[rank].text[i])] |= uint64_t{1} << rank;
  }
  return signs;
}();

/// One pass rules out nearly all signs. Searching for each would take most of a large log's time.
uint64_t possibleSigns(std::string_view line) {
  uint64_t signs = 0;
  const auto at = [&](size_t start, size_t i) {
    return kSignsByByte[i][static_cast<uint8_t>(line[start + i])];
  };
  for (size_t start = 0; start + 2 < line.size(); ++start)
    signs |= at(start, 0) & at(start, 1) & at(start, 2);
  return signs;
}

std::string excerpt(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return head(text.substr(0, text.find_last_not_of(" \t\r") + 1), kQuotedBytes);
}

/// Leaves out the details that follow a message.
std::string gistOf(std::string_view message) {
  for (const auto* end : {" (", " / ", " <<<", "'"}) message = message.substr(0, message.find(end));
  return excerpt(message);
}

DeathCause causeIn(std::string_view line, const Sign& sign) {
  std::string text;
  if (sign.quote == Quote::Message) text = gistOf(textAfter(line, sign.text));
  if (sign.quote == Quote::Quoted) text = gistOf(textAfter(textAfter(line, sign.text), "'"));
  // A long prefix must not push the sign out of the excerpt.
  const auto position = line.find(sign.text);
  if (position > kQuotedBytes / 2) line.remove_prefix(position);
  return {sign.kind.name, sign.kind.hint, text.empty() ? std::string{sign.text} : text, excerpt(line)};
}

/// "NCCL WARN Bootstrap : no socket interface found" names its part first.
DeathCause causeInNcclWarning(const std::string& line) {
  auto message = textAfter(line, "NCCL WARN");
  if (hasText(message, " : ")) message = textAfter(message, " : ");
  return {kNccl.name, kNccl.hint, excerpt(message), line};
}

struct Blame {
  std::string_view cause;
  /// In the cause's line; empty for any.
  std::string_view words;
  std::string_view reason;
};

/// The first that matches counts.
constexpr auto kBlames = std::to_array<Blame>({
    {"out-of-memory", "", reasons::kOutOfMemory},
    // Nothing but the OOM killer sends it to a single rank in a pod.
    {"signal", "on signal 9 ", reasons::kOutOfMemory},
    {"illegal-input", "", reasons::kInvalidInput},
    {"unchecked", "", reasons::kInvalidInput},
    {"no-work", "", reasons::kInvalidSize},
    {"cuda", "driver version is insufficient", reasons::kDriverMismatch},
    {"cuda", "forward compatibility", reasons::kDriverMismatch},
    {"cuda", "unsupported display driver", reasons::kDriverMismatch},
    {"cuda", "unsupported toolchain", reasons::kDriverMismatch},
    {"cuda", "no kernel image", reasons::kDriverMismatch},
    {"cuda", "no CUDA-capable device", reasons::kGpusMissing},
    {"cuda", "invalid device ordinal", reasons::kGpusMissing},
    {"nccl", "ibv_reg_mr", reasons::kMemoryLockLimited},
    {"nccl", "ibv_create_cq", reasons::kMemoryLockLimited},
    {"nccl", "IMEX", reasons::kImexUnavailable},
    {"nccl", "is incompatible with the local", reasons::kNetworkError},
    {"nccl", "shared memory", reasons::kSharedMemoryTooSmall},
    {"nccl", "/dev/shm", reasons::kSharedMemoryTooSmall},
    {"nccl", "no socket interface", reasons::kLaunchFailed},
    {"nccl", "invalid usage", reasons::kInvalidInput},
    {"nccl", "invalid argument", reasons::kInvalidInput},
    {"nccl", "Duplicate GPU", reasons::kInvalidInput},
    {"ucx", "ibv_reg_mr", reasons::kMemoryLockLimited},
    {"ucx", "ibv_create_cq", reasons::kMemoryLockLimited},
    {"ucx", "", reasons::kNetworkError},
    {"nvshmem", "", reasons::kNetworkError},
    {"launch", "ssh: ", reasons::kNodeUnreachable},
    {"launch", "unable to reliably start", reasons::kNodeUnreachable},
    {"launch", "", reasons::kLaunchFailed},
    {"node-lost", "", reasons::kNodeUnreachable},
    {"time-limit", "", reasons::kInterrupted},
    {"cancelled", "", reasons::kInterrupted},
});

}  // namespace

std::string_view reasonOf(const DeathCause& cause) {
  for (const auto& [name, words, reason] : kBlames) {
    if (cause.name == name && (words.empty() || hasText(cause.line, words))) return reason;
  }
  return reasons::kToolFailed;
}

DeathCause cutOff() {
  return {
      "cut-off",
      "The log shows no error. The job hung, was killed or still runs, or its standard error was not saved."};
}

void CauseFinder::read(std::string_view line) {
  if (hasText(line, "NCCL INFO")) return;
  if (hasText(line, "NCCL WARN") && !hasText(line, "falling back")) ncclWarning_ = excerpt(line);
  for (auto possible = possibleSigns(line); possible != 0; possible &= possible - 1) {
    const auto rank = static_cast<size_t>(std::countr_zero(possible));
    const auto& sign = kSigns[rank];
    if (!hasText(line, sign.text) || (sign.text == ">>> " && !hasText(line, " <<<"))) continue;
    if (seen_.contains(rank)) return;
    // NCCL's errors are vague, and its last warning says what happened.
    const bool explained = sign.kind.hint == kNccl.hint && hasText(ncclWarning_, "NCCL WARN");
    seen_[rank] = explained ? causeInNcclWarning(ncclWarning_) : causeIn(line, sign);
    return;
  }
}

void CauseFinder::noteProgress() {
  ncclWarning_.clear();
  std::erase_if(seen_, [](const auto& entry) { return kSigns.at(entry.first).survivable; });
}

void CauseFinder::noteDeath() {
  if (!firstDeath_ && !seen_.empty()) firstDeath_ = seen_.begin()->second;
}

DeathCause CauseFinder::cause() const {
  if (firstDeath_) return *firstDeath_;
  if (!seen_.empty()) return seen_.begin()->second;
  return hasText(ncclWarning_, "NCCL WARN") ? causeInNcclWarning(ncclWarning_) : cutOff();
}

}  // namespace burnin
