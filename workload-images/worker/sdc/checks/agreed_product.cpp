// Products of full-mantissa operands. Their rounding is the library's affair, so only other copies of
// the same product can tell the right bits.

#include <fmt/core.h>

#include "workload-images/worker/sdc/checks/product_check.hpp"
#include "workload-images/worker/sdc/model/majority.hpp"

namespace burnin::sdc {
namespace {

bool agree(const Tally& left, const Tally& right) {
  return left.low == right.low && left.strays == 0 && right.strays == 0;
}

class AgreedProduct : public ProductCheck {
 public:
  using ProductCheck::ProductCheck;

  std::vector<Word> sample(Word seed) override { return download(compute(seed, 1), 0); }

  std::optional<Corruption> compare(std::span<const Word> right, std::span<const Word> wrong) const override {
    std::optional<Corruption> first;
    size_t count = 0;
    for (size_t index = 0; index < shape_.elements(); ++index) {
      const Word expected = elementOf(right, index);
      const Word actual = elementOf(wrong, index);
      if (actual != expected && count++ == 0) first = {placeOf(index), expected, actual};
    }
    if (first) first->extent = fmt::format("wrong elements: {}", count);
    return first;
  }

 private:
  void writeOperands(Word seed) override {
    const auto write = [&](size_t offset, size_t rows, Word stream) {
      const WriteFullOperands job{wordsAt(offset), layout_.rowWords, format_, randomWord(seed, stream),
                                  workspace_.info.fastDenormals};
      device_.run(job, rows, 1);
    };
    write(0, shape_.rows, 0);
    write(layout_.b, shape_.columns, 1);
  }

  Outcome judge(const Product& product, bool explain) override {
    const HashOutputs job{wordsAt(layout_.outputs), shape_.rows,
                          layout_.outputBytes / sizeof(Word) / shape_.rows, format_.output};
    const auto tallies = device_.run(job, shape_.rows, product.repeats);
    const auto right = majorityIn(tallies, agree);
    if (!right) return judgeWithoutMajority(tallies);

    Outcome outcome{.fingerprint = tallies[*right].low};
    for (size_t repeat = 0; repeat < product.repeats; ++repeat) {
      if (agree(tallies[repeat], tallies[*right]) || outcome.wrong++ > 0 || !explain) continue;
      outcome.corruption = compare(download(product, *right), download(product, repeat))
                               .value_or(Corruption{.place = "the hash of a right output"});
    }
    return outcome;
  }

  Outcome judgeWithoutMajority(const std::vector<Tally>& tallies) const {
    Outcome outcome;
    for (const auto& tally : tallies) {
      if (tally.strays == 0 || outcome.wrong++ > 0) continue;
      outcome.corruption = {.place = placeOf(tally.strayIndex),
                            .actual = tally.strayBits,
                            .extent = fmt::format("elements unwritten or not finite: {}", tally.strays),
                            .widespread = 4 * tally.strays > shape_.elements()};
    }
    if (outcome.corruption) outcome.corruption->consistent = outcome.wrong == tallies.size();
    outcome.unstable = !outcome.corruption;
    return outcome;
  }
};

}  // namespace

std::unique_ptr<Check> agreedProductCheck(const Kernel& kernel, Workspace& workspace) {
  return std::make_unique<AgreedProduct>(kernel, workspace);
}

}  // namespace burnin::sdc
