#include "core/formats/hpl_dat.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <stdexcept>
#include <utility>

#include "core/api/text.hpp"
#include "core/formats/lines.hpp"

namespace burnin {
namespace {

constexpr int kMaxListLength = 20;
constexpr size_t kQuotedWordBytes = 40;
/// Two titles and the name of the output file.
constexpr size_t kFreeLines = 3;

struct DatLine {
  int number;
  std::vector<std::string_view> words;
};

/// With plain spaces and line ends in place of what editors and web pages use.
std::string plainText(std::string_view text) {
  std::string plain{text};
  for (const auto& [odd, usual] : {std::pair<std::string_view, const char*>{"\r\n", "\n"},
                                   {"\r", "\n"},
                                   {"\u00a0", " "},
                                   {"\ufeff", ""}}) {
    for (size_t at = 0; (at = plain.find(odd, at)) != std::string::npos;)
      plain.replace(at, odd.size(), usual);
  }
  return plain;
}

std::vector<DatLine> filledLines(std::string_view text) {
  std::vector<DatLine> lines;
  for (int number = 1; !text.empty(); ++number) {
    const auto line = text.substr(0, text.find('\n'));
    if (auto words = wordsOf(line); !words.empty()) lines.push_back({number, std::move(words)});
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
  return lines;
}

/// Takes the values line by line, and writes them anew, as HPL misreads a line with a long comment.
class DatReader {
 public:
  DatReader(const std::vector<DatLine>& lines, size_t first) : lines_(lines), next_(first) {}

  HplDat read(std::optional<int> ofJob) {
    values("output device", 1, 0);
    text_ = "HPL input\nchecked by gpu-burnin\nHPL.out    output file, unused\n6          output device\n";
    const int n = list("N", 1).front();
    const int nb = list("NB", 1).front();
    values("rank mapping", 1, 0);
    const auto ps = values("P", count("grids"), 1);
    const auto qs = values("Q", ps.size(), 1);
    const int64_t ranks = ofJob ? *ofJob : int64_t{ps.front()} * qs.front();
    for (size_t i = 0; i < ps.size(); ++i) {
      if (int64_t{ps[i]} * qs[i] != ranks) {
        throw std::invalid_argument(
            fmt::format("its grid of {}x{} does not have the job's {} ranks", ps[i], qs[i], ranks));
      }
    }
    threshold();
    for (const auto& [name, least] :
         {std::pair{"PFACT", 0}, {"NBMIN", 1}, {"NDIV", 2}, {"RFACT", 0}, {"BCAST", 0}, {"DEPTH", 0}})
      list(name, least);
    for (const auto* name :
         {"SWAP", "swap threshold", "form of L1", "form of U", "equilibration", "alignment"})
      values(name, 1, 0);
    return {text_, {n, nb, ps.front(), qs.front()}};
  }

 private:
  const std::vector<std::string_view>& nextLine(const std::string& name) {
    if (next_ >= lines_.size()) throw std::invalid_argument("it ends before its " + name);
    return lines_[next_++].words;
  }

  [[noreturn]] void refuse(const std::string& name, const std::string& wanted) const {
    const auto& [number, words] = lines_[next_ - 1];
    throw std::invalid_argument(
        fmt::format("line {}, the {}, needs {}: '{}'", number, name, wanted,
                    head(fmt::format("{}", fmt::join(words, " ")), kQuotedWordBytes)));
  }

  std::vector<int> values(const std::string& name, size_t count, int least) {
    const auto& words = nextLine(name);
    std::vector<int> numbers;
    for (size_t i = 0; i < count; ++i) {
      const auto number = i < words.size() ? numberIn<int>(words[i]) : std::nullopt;
      if (!number || *number < least) {
        refuse(name,
               fmt::format("{} of at least {}",
                           count == 1 ? "a whole number" : fmt::format("{} whole numbers", count), least));
      }
      numbers.push_back(*number);
    }
    text_ += fmt::format("{:<10} {}\n", fmt::format("{}", fmt::join(numbers, " ")), name);
    return numbers;
  }

  size_t count(const std::string& name) {
    const int length = values("count of " + name, 1, 1).front();
    if (length > kMaxListLength) refuse("count of " + name, fmt::format("at most {}", kMaxListLength));
    return length;
  }

  std::vector<int> list(const std::string& name, int least) { return values(name, count(name), least); }

  void threshold() {
    const auto value = numberIn<double>(nextLine("residual threshold").front()).value_or(0);
    // Sound hardware can miss a lower one, and a higher one lets wrong answers through.
    if (!std::isfinite(value) || value < 1 || value > 16)
      refuse("residual threshold", "a number from 1 to 16, such as the usual 16.0");
    text_ += fmt::format("{:<10} residual threshold\n", value);
  }

  const std::vector<DatLine>& lines_;
  size_t next_;
  std::string text_;
};

/// The line of the output device. The free lines before it may be blank, or lost in pasting.
size_t firstValueLine(const std::vector<DatLine>& lines) {
  const auto isValue = [&](size_t i) { return i < lines.size() && numberIn<int>(lines[i].words.front()); };
  // A title may begin with a number too, but the file's name follows it.
  size_t first = kFreeLines;
  while (first > 0 && isValue(first - 1)) --first;
  return first;
}

}  // namespace

HplDat readHplDat(std::string_view text, std::optional<int> ranks) {
  if (text.size() > kMaxHplDatBytes) throw std::invalid_argument("it is longer than the limit of 8 KiB");
  const auto plain = plainText(text);
  const auto lines = filledLines(plain);
  return DatReader(lines, firstValueLine(lines)).read(ranks);
}

std::string formatHplDat(const HplProblem& problem) {
  // HPL reads by position: the first word of each line counts, and the rest is comment.
  return fmt::format(R"(HPL input
written by gpu-burnin
HPL.out    output file, unused
6          report on standard output
1          count of N
{0:<10} N
1          count of NB
{1:<10} NB
1          ranks are mapped column-major
1          count of grids
{2:<10} P
{3:<10} Q
16.0       residual threshold
1          count of panel factorizations
2          right-looking
1          count of recursion limits
4          NBMIN
1          count of recursion splits
2          NDIV
1          count of recursive factorizations
1          Crout
1          count of broadcasts
1          modified ring
1          count of look-ahead depths
1          DEPTH
1          swap by spread-roll
{1:<10} swap threshold
1          L1 is not transposed
0          U is transposed
0          no equilibration
8          alignment, in doubles
)",
                     problem.n, problem.nb, problem.p, problem.q);
}

}  // namespace burnin
