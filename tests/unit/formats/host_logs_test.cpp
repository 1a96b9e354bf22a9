#include <gtest/gtest.h>

#include "core/formats/host_events.hpp"
#include "core/formats/host_tool_logs.hpp"

namespace burnin {
namespace {

TEST(KernelLogCursor, GivesEachLineOnceThoughTheBufferWraps) {
  KernelLogCursor cursor;
  EXPECT_EQ(cursor.advance(""), "");
  EXPECT_EQ(cursor.advance("<6>a\n<6>b\n"), "<6>a\n<6>b\n");
  EXPECT_EQ(cursor.advance("<6>a\n<6>b\n"), "");
  EXPECT_EQ(cursor.advance("<6>b\n<6>c\n"), "<6>c\n");
  EXPECT_EQ(cursor.advance("<6>x\n<6>y\n"), "<6>x\n<6>y\n");
}

TEST(KernelEvents, ALineNeedsNoTime) {
  KernelEvents events;
  events.read("<0>[Hardware Error]: Uncorrected, software restartable error.\n");
  EXPECT_TRUE(events.host.contains({HostEvent::Kind::UncorrectedMachineCheck}));
}

TEST(StressapptestLog, AMiscompareInMemoryThatOthersWriteToProvesNothing) {
  constexpr auto kLine =
      "Page Error: miscompare on CPU 3(<-1) at 0x7f10(0x0:DIMM Unknown): read:0x01, reread:0x02 "
      "expected:0x03. 'P'.";
  StressapptestLog own;
  own.read(kLine);
  ASSERT_TRUE(own.first);
  EXPECT_EQ(own.first->address, 0x7f10);
  EXPECT_EQ(own.first->actual, 1);
  EXPECT_EQ(own.first->expected, 3);
  StressapptestLog shared;
  shared.read("Log: Using shared hugepage object 0x1 at 0x7f00.");
  shared.read(kLine);
  EXPECT_FALSE(shared.first);
}

TEST(FioLog, ASpoiledHeaderIsAMiscompareAndAnIoErrorIsNone) {
  FioLog log;
  log.read("fio: io_u error on file /verify/f: Input/output error: read offset=0, buflen=4096");
  EXPECT_FALSE(log.badOffset);
  log.read("verify: bad magic header 7878, wanted acca at file f offset 1048576, length 1048576");
  EXPECT_EQ(log.badOffset, 1048576);
}

}  // namespace
}  // namespace burnin
