#include "workload-images/worker/host/disk.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "core/api/statistics.hpp"
#include "core/formats/host_tool_logs.hpp"
#include "machine/system/kernel_files.hpp"
#include "workload-images/worker/report.hpp"
#include "workload-images/worker/tool_death.hpp"

namespace burnin::worker {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t kFioJobs = 4;
constexpr uint64_t kFioBlockBytes = 4 * kMebibyte;
constexpr uint64_t kLeastFileBytes = kFioJobs * kFioBlockBytes;
constexpr uint64_t kMostFileBytes = 8 * kGibibyte;
/// Of the file, for each second that the folder has. It keeps a short test small.
constexpr uint64_t kFileBytesPerSecond = 128 * kMebibyte;
constexpr size_t kMostDiskRounds = 4;

[[noreturn]] void failWith(int error, const char* action) {
  throw std::system_error(error, std::generic_category(), action);
}

/// A file without a name, so that it is gone however the worker ends. Children inherit its descriptor.
class UnnamedFile {
 public:
  explicit UnnamedFile(const fs::path& folder) {
    auto name = (folder / "burnin-XXXXXX").string();
    descriptor_ = mkstemp(name.data());
    if (descriptor_ < 0) failWith(errno, "cannot create a file");
    unlink(name.c_str());
  }
  ~UnnamedFile() { close(descriptor_); }
  UnnamedFile(const UnnamedFile&) = delete;
  UnnamedFile& operator=(const UnnamedFile&) = delete;

  std::string path() const { return fmt::format("/proc/self/fd/{}", descriptor_); }

  /// fio would try to make the file anew if it were short.
  void resize(uint64_t bytes) const {
    const auto size = static_cast<off_t>(bytes);
    if (fallocate(descriptor_, 0, 0, size) != 0 && (errno != EOPNOTSUPP || ftruncate(descriptor_, size) != 0))
      failWith(errno, "cannot make room for a file");
  }

  bool takesDirectIo() const {
    const int direct = open(path().c_str(), O_RDWR | O_DIRECT | O_CLOEXEC);
    return direct >= 0 && close(direct) == 0;
  }

  void flipBitAt(uint64_t offset) const {
    unsigned char byte = 0;
    const auto place = static_cast<off_t>(offset);
    const bool wasRead = pread(descriptor_, &byte, 1, place) == 1;
    byte ^= 1U;
    if (!wasRead || pwrite(descriptor_, &byte, 1, place) != 1 || fsync(descriptor_) != 0)
      failWith(errno, "cannot spoil the file");
  }

 private:
  int descriptor_;
};

/// "disk nvme0n1 (MODEL, serial S123)", where the folder is on one.
std::string diskBehind(const DiskTest& test) {
  struct stat status{};
  if (stat(test.folder.c_str(), &status) != 0) return "its disk";
  auto disk =
      resolved(fmt::format("{}/dev/block/{}:{}", test.sysfs, major(status.st_dev), minor(status.st_dev)));
  if (disk.empty()) return "its disk";
  if (isPresent(disk / "partition")) disk = disk.parent_path();
  auto identity = firstLineOf(disk / "device/model");
  if (const auto serial = firstLineOf(disk / "device/serial"); !serial.empty())
    identity += ", serial " + serial;
  return fmt::format("disk {}{}", disk.filename().string(), identity.empty() ? "" : " (" + identity + ")");
}

struct FioRun {
  FioLog log;
  std::string output;
};

/// Throws std::system_error for the file system's errors, and Inconclusive for the tool's.
FioRun runFio(const DiskTest& test, const UnnamedFile& file, uint64_t bytes, bool write, const Stop& stop) {
  Command command{
      {test.program, "--name=burnin", "--thread", "--output-format=terse", "--terse-version=3",
       "--group_reporting", "--filename=" + file.path(), "--allow_file_create=0", "--ioengine=psync",
       fmt::format("--direct={:d}", file.takesDirectIo()), fmt::format("--bs={}", kFioBlockBytes),
       fmt::format("--numjobs={}", kFioJobs), fmt::format("--size={}", bytes / kFioJobs),
       fmt::format("--offset_increment={}", bytes / kFioJobs), "--verify=crc32c", "--verify_state_save=0"}};
  const auto mode = write ? std::vector{"--rw=write", "--do_verify=0", "--end_fsync=1", "--overwrite=1"}
                          : std::vector{"--rw=read", "--verify_fatal=1"};
  command.arguments.insert(command.arguments.end(), mode.begin(), mode.end());
  FioLog log;
  const auto run = runUntilStopped(command, stop, [&](std::string_view line) { log.read(line); });
  if (log.badOffset && !write) return {log, run.log};
  if (run.endedEarly) throw Inconclusive(*run.endedEarly);
  if (log.error == EIO || log.error == ENODATA || log.error == ENOSPC || log.error == EDQUOT ||
      log.error == EROFS)
    failWith(log.error, write ? "cannot write" : "cannot read");
  if (!run.exit.succeeded()) {
    const auto death = toolDeath("fio", run, {}).document();
    throw Inconclusive(death.reason, death.message, run.log);
  }
  if (log.bytes != bytes || log.bytesPerSecond <= 0)
    throw Inconclusive(reasons::kNoWork, fmt::format("fio moved {} of {} bytes", log.bytes, bytes), run.log);
  return {log};
}

ResultDocument diskUntested(const DiskTest& test, std::string_view why) {
  return {.verdict = Verdict::Passed,
          .findings = {{test.folder, reasons::kDiskUntested,
                        fmt::format("{} was not tested: {}", test.folder, why), Severity::Warn}}};
}

ResultDocument diskMiscompare(const DiskTest& test, const FioRun& run) {
  const auto message = fmt::format(
      "a file in {} came back with other data than was written, in the {} MiB from byte {}; check or replace "
      "{}",
      test.folder, kFioBlockBytes / kMebibyte, *run.log.badOffset, diskBehind(test));
  return {.verdict = Verdict::Failed,
          .findings = {{test.folder, reasons::kDiskMiscompare, message}},
          .log = run.output};
}

/// The first round is small, and tells how much the disk can take in the time.
ResultDocument writeAndVerify(const DiskTest& test, uint64_t mostBytes, const Stop& stop) {
  const auto started = Clock::now();
  const auto seconds = std::chrono::duration<double>(test.duration).count();
  mostBytes = std::min({mostBytes, kMostFileBytes, static_cast<uint64_t>(seconds * kFileBytesPerSecond)});
  double writeSpeed = 0;
  double readSpeed = 0;
  uint64_t wanted = 4 * kLeastFileBytes;
  for (size_t round = 0; round == 0 || (round < kMostDiskRounds && secondsSince(started) < seconds);
       ++round) {
    const auto bytes = std::max<uint64_t>(1, std::min(wanted, mostBytes) / kLeastFileBytes) * kLeastFileBytes;
    const UnnamedFile file(test.folder);
    file.resize(bytes);
    const auto written = runFio(test, file, bytes, true, stop).log.bytesPerSecond;
    if (test.inject) file.flipBitAt(bytes / 3);
    const auto read = runFio(test, file, bytes, false, stop);
    if (read.log.badOffset) return diskMiscompare(test, read);
    // The small round may have fitted in a cache. Of the others the best counts, as other work only slows
    // one.
    writeSpeed = std::max(round > 1 ? writeSpeed : 0, written);
    readSpeed = std::max(round > 1 ? readSpeed : 0, read.log.bytesPerSecond);
    wanted =
        static_cast<uint64_t>(seconds / (kMostDiskRounds - 1) / (1 / written + 1 / read.log.bytesPerSecond));
  }
  return {.verdict = Verdict::Passed,
          .devices = {{.name = test.folder,
                       .measurements = {{"bandwidthDiskWrite", significant(writeSpeed / 1e9)},
                                        {"bandwidthDiskRead", significant(readSpeed / 1e9)}}}}};
}

}  // namespace

uint64_t diskRoom(uint64_t capacityBytes, uint64_t freeBytes, int keptPercent) {
  const auto kept = capacityBytes / 100 * static_cast<uint64_t>(keptPercent);
  // A tenth, since others write too.
  return freeBytes > kept ? (freeBytes - kept) / 10 : 0;
}

ResultDocument testDisk(const DiskTest& test, const Stop& stop) {
  struct statfs system{};
  if (statfs(test.folder.c_str(), &system) != 0) return diskUntested(test, std::strerror(errno));
  if (system.f_type == TMPFS_MAGIC || system.f_type == RAMFS_MAGIC || system.f_type == HUGETLBFS_MAGIC)
    return diskUntested(test, "it is in memory, and not on a disk");
  const auto room =
      diskRoom(system.f_blocks * system.f_frsize, system.f_bavail * system.f_frsize, test.keptFreePercent);
  if (room < kLeastFileBytes) return diskUntested(test, "too little of its disk is free");
  printLine("host: writing and verifying a file in " + test.folder);
  try {
    return writeAndVerify(test, room, stop);
  } catch (const std::system_error& error) {
    if (error.code().value() != EIO && error.code().value() != ENODATA)
      return diskUntested(test, error.what());
    throw Inconclusive(reasons::kDiskError,
                       fmt::format("{}: {}; check {}", test.folder, error.what(), diskBehind(test)));
  }
}

}  // namespace burnin::worker
