#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "core/formats/hostfile.hpp"
#include "core/formats/lines.hpp"
#include "core/formats/training_reference.hpp"

namespace burnin {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::vector<std::string> linesOf(const std::vector<std::string>& chunks) {
  std::vector<std::string> lines;
  LineSplitter splitter([&](std::string_view line) { lines.emplace_back(line); });
  for (const auto& chunk : chunks) splitter.feed(chunk);
  splitter.finish();
  return lines;
}

TEST(LineSplitter, KeepsEmptyAndUnfinishedLines) {
  EXPECT_THAT(linesOf({"a\r", "\n\nb", "c"}), ElementsAre("a", "", "bc"));
}

TEST(LineSplitter, DoesNotCareWhereChunksEnd) {
  EXPECT_TRUE(rc::check([] {
    const auto chunk = rc::gen::container<std::string>(rc::gen::element('a', '\r', '\n'));
    const auto first = *chunk;
    const auto second = *chunk;
    RC_ASSERT(linesOf({first, second}) == linesOf({first + second}));
  }));
}

TEST(LineSplitter, CutsAnEndlessLineAndGoesOn) {
  const std::string longest(LineSplitter::kMaxLineBytes, 'x');
  EXPECT_TRUE(linesOf({longest, longest, "\nnext\n"}) == (std::vector<std::string>{longest, "next"}));
}

TEST(LineSplitter, SaysWhenItHasCutALine) {
  LineSplitter splitter([](std::string_view) {}, 3);
  splitter.feed("abc\nabc");
  EXPECT_FALSE(splitter.hasDroppedBytes());
  splitter.feed("d\n");
  EXPECT_TRUE(splitter.hasDroppedBytes());
}

TEST(WithoutColours, RemovesEachKindOfEscapeAndNoText) {
  EXPECT_EQ(withoutColours("\x1b[38:5:1ma\x1b(Bb\x1b]0;title\ac\x1b]8;;\x1b\\d"), "abcd");
  EXPECT_EQ(withoutColours("\x1b]FAILED"), "]FAILED");
}

TEST(LogTail, KeepsTheEndWithoutColours) {
  LogTail tail;
  for (int line = 0; line < 10000; ++line) tail.add("\x1b[31mline " + std::to_string(line));
  EXPECT_EQ(tail.text().size(), LogTail::kBytes);
  EXPECT_TRUE(tail.text().ends_with("\nline 9998\nline 9999\n"));
}

TEST(Hostfile, ReadsOpenMpiAndMpichSpellings) {
  EXPECT_THAT(parseHostfile("a-0.job.ns.svc slots=8\r\n\n# spare\n  b:4\nc # last"),
              ElementsAre("a-0.job.ns.svc", "b", "c"));
  EXPECT_EQ(formatHostfile({"a", "b"}, 8), "a slots=8\nb slots=8\n");
}

TEST(Hostfile, NamesWhatIsWrong) {
  const std::vector<std::pair<std::string, std::string>> cases{{"", "no host"},
                                                               {"a\na", "'a' is listed twice"},
                                                               {"-v", "'-v' is no host name"},
                                                               {"a;b", "'a;b' is no host name"},
                                                               {"me@a", "'me@a' is no host name"}};
  for (const auto& row : cases) {
    EXPECT_THAT([&] { parseHostfile(row.first); },
                testing::ThrowsMessage<std::invalid_argument>(HasSubstr(row.second)));
  }
}

TEST(TrainingReference, RefusesAStepThatIsNoWholeNumber) {
  const auto withStep = [](const std::string& step) {
    return R"({"schema":1,"campaign":"a","entries":[{"key":"k","about":{},"byStep":[[)" + step +
           R"(,"0123456789abcdef"]]}]})";
  };
  EXPECT_TRUE(parseReference(withStep("100")).entries.at(0).fingerprints.byStep.contains(100));
  for (const auto* step : {"1e300", "18446744073709551616", "-1", "1.5"}) {
    EXPECT_THROW(parseReference(withStep(step)), std::invalid_argument) << step;
  }
}

}  // namespace
}  // namespace burnin
