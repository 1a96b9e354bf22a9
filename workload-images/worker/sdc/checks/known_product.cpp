// Products whose answer the host knows.

#include <fmt/core.h>

#include <future>

#include "workload-images/worker/sdc/checks/known_answer.hpp"
#include "workload-images/worker/sdc/checks/product_check.hpp"

namespace burnin::sdc {
namespace {

bool isRight(const Tally& tally, Word residue) {
  return tally.strays == 0 && reduce(tally.low + (Wide{tally.high} << 32U)) == residue;
}

Word bitsOf(Output output, int64_t value) {
  if (output == Output::Fp64) return bitsAs<Word>(static_cast<double>(value));
  if (output == Output::Fp32) return bitsAs<uint32_t>(static_cast<float>(value));
  return static_cast<uint32_t>(value);
}

class KnownProduct : public ProductCheck {
 public:
  using ProductCheck::ProductCheck;

 private:
  void writeOperands(Word seed) override {
    // Worked out while the device multiplies.
    answer_ = std::async(std::launch::async, [format = format_, shape = shape_, seed] {
      return KnownAnswer(format, shape, seed);
    });
    const KnownOperands operands(format_, shape_.depth, seed);
    spread(operands.a, wordsAt(0), shape_.rows);
    spread(operands.b, wordsAt(layout_.b), shape_.columns);
  }

  void spread(const Sequence& sequence, Word* matrix, size_t rows) {
    auto* words = wordsAt(layout_.spare);
    device_.run(WriteSequence{words, format_, sequence},
                (layout_.rowWords + rows) / WriteSequence::kRowWords + 1, 1);
    device_.run(SpreadSequence{matrix, layout_.rowWords, words}, rows, 1);
  }

  WeighOutputs weighing(const void* outputs, const Word* weights) const {
    return {outputs, shape_.rows, shape_.columns, format_, weights, weights + shape_.rows};
  }

  Outcome judge(const Product& product, bool explain) override {
    const auto& answer = answer_.get();
    auto* weights = wordsAt(layout_.spare);
    device_.copy(weights, answer.weights().data(), std::span{answer.weights()}.size_bytes());
    const auto tallies = device_.run(weighing(product.outputs, weights), shape_.rows, product.repeats);

    Outcome outcome;
    for (size_t repeat = 0; repeat < product.repeats; ++repeat) {
      if (isRight(tallies[repeat], answer.residue())) continue;
      if (outcome.wrong++ == 0 && explain) outcome.corruption = locate(download(product, repeat));
    }
    if (outcome.corruption) outcome.corruption->consistent = outcome.wrong == product.repeats;
    return outcome;
  }

  Corruption locate(const std::vector<Word>& words) const {
    const auto& answer = answer_.get();
    // As bytes, which may be read as any type.
    std::vector<std::byte> output(layout_.outputBytes);
    std::memcpy(output.data(), words.data(), output.size());
    const auto weigh = weighing(output.data(), answer.weights().data());
    std::vector<size_t> wrongRows;
    for (size_t row = 0; row < shape_.rows; ++row) {
      const Word residue = times(answer.residueOfRow(row), answer.weights()[row]);
      if (!isRight(weigh(row, Lanes{}), residue)) wrongRows.push_back(row);
    }
    if (wrongRows.empty()) return {.place = "the checksum of a right output", .widespread = true};

    Corruption corruption;
    const size_t row = wrongRows.front();
    size_t wrongInRow = 0;
    for (size_t column = 0; column < shape_.columns; ++column) {
      const Word expected = bitsOf(format_.output, answer.element(row, column));
      const Word actual = elementOf(words, row * shape_.columns + column);
      if (actual == expected || wrongInRow++ > 0) continue;
      corruption = {placeOf(row * shape_.columns + column), expected, actual};
    }
    corruption.extent =
        fmt::format("wrong rows: {}, wrong elements in this one: {}", wrongRows.size(), wrongInRow);
    corruption.widespread = 2 * wrongRows.size() > shape_.rows && 4 * wrongInRow > shape_.columns;
    return corruption;
  }

  std::shared_future<KnownAnswer> answer_;
};

}  // namespace

std::unique_ptr<Check> knownProductCheck(const Kernel& kernel, Workspace& workspace) {
  return std::make_unique<KnownProduct>(kernel, workspace);
}

}  // namespace burnin::sdc
