#pragma once

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <fstream>
#include <sstream>

#include "core/formats/lines.hpp"
#include "core/formats/log_status.hpp"

/// What every reader of a log must do.
namespace burnin {

inline constexpr uint64_t kMiB = 1U << 20U;

template <typename Reader>
auto reportOf(std::string_view log) {
  Reader reader;
  LineSplitter lines([&](std::string_view line) { reader.read(line); });
  lines.feed(log);
  const bool unfinished = lines.isInLine();
  lines.finish();
  if constexpr (requires { reader.noteUnfinishedLine(); }) {
    if (unfinished) reader.noteUnfinishedLine();
  }
  return reader.report();
}

inline std::string decorated(std::string_view log, const std::string& before, const std::string& after) {
  std::string result;
  LineSplitter([&](std::string_view line) {
    result.append(before).append(line).append(after + "\n");
  }).feed(log);
  return result;
}

inline std::string replaced(std::string text, const std::string& old, const std::string& with) {
  return text.replace(text.find(old), old.size(), with);
}

inline std::string repeated(const std::string& text, size_t times) {
  std::string result;
  while (times-- > 0) result += text;
  return result;
}

/// `log` as somebody might have saved it. For use within rc::check.
inline std::string savedAnyhow(const std::string& log) {
  using Texts = std::vector<std::string>;
  const auto before = *rc::gen::elementOf(Texts{"", "  ", "\t", "[1,0]<stdout>:", " 3: ", "[pod/a-0/main] ",
                                                "> ", "[12:00:01] [a] ", "2026-01-02T03:04:05.6Z stdout F ",
                                                "\x1b[1;31m", "\x1b]0;title\a"});
  const auto after = *rc::gen::elementOf(Texts{"", "\r", "  ", "\x1b(B\x1b[m", "\n"});
  return *rc::gen::arbitrary<std::string>() + "\n" + decorated(log, before, after) +
         *rc::gen::arbitrary<std::string>();
}

/// Cuts `log` at every byte before the end of the last `closing`.
template <typename Reader>
void expectNoCutPasses(const std::string& log, const std::string& closing) {
  const auto end = log.rfind(closing) + closing.size();
  ASSERT_EQ(reportOf<Reader>(log.substr(0, end)).status, LogStatus::Passed);
  for (size_t length = 0; length < end; ++length) {
    EXPECT_EQ(reportOf<Reader>(log.substr(0, length)).status, LogStatus::Incomplete) << length;
  }
}

/// Cuts a real log at random bytes before the end of the last `closing`, most of them near it.
template <typename Reader>
void expectNoCutOfSamplePasses(const std::string& name, const std::string& closing) {
  std::ifstream file("../shared/samples/" + name);
  if (!file) GTEST_SKIP() << "../shared/samples is absent, so no real log was read";
  const auto log = (std::ostringstream{} << file.rdbuf()).str();
  const auto end = log.rfind(closing) + closing.size();
  ASSERT_EQ(reportOf<Reader>(log).status, LogStatus::Passed) << name;
  EXPECT_TRUE(rc::check([&] {
    const auto lost = *rc::gen::inRange<size_t>(1, *rc::gen::element<size_t>(40, 400, end));
    RC_ASSERT(reportOf<Reader>(log.substr(0, end - lost)).status == LogStatus::Incomplete);
  })) << name;
}

}  // namespace burnin
