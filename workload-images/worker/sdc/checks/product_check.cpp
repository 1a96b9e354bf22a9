#include "workload-images/worker/sdc/checks/product_check.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "workload-images/worker/sdc/checks/self_check.hpp"

namespace burnin::sdc {
namespace {

size_t wholePages(size_t words) {
  constexpr size_t kPageBytes = 4096;
  return (words * sizeof(Word) + kPageBytes - 1) / kPageBytes * kPageBytes;
}

}  // namespace

ProductLayout::ProductLayout(Precision precision, const Shape& shape)
    : rowWords(shape.depth / formatOf(precision).perWord()),
      outputBytes(Product{precision, shape}.outputBytes()),
      b(wholePages(shape.rows * rowWords)),
      spare(b + wholePages(shape.columns * rowWords)),
      outputs(spare + wholePages(rowWords + shape.rows + shape.columns + WriteSequence::kRowWords)) {}

ProductCheck::ProductCheck(Kernel kernel, Workspace& workspace)
    : kernel_(std::move(kernel)),
      workspace_(workspace),
      device_(*workspace.device),
      format_(formatOf(kernel_.precision)),
      shape_(device_.shapeFor(kernel_.precision)),
      layout_(kernel_.precision, shape_) {}

Outcome ProductCheck::run(const Pass& pass) {
  const auto product = compute(pass.seed, repeatsFor(pass.slice));
  auto outcome = judge(product, true);
  const auto repeats = static_cast<double>(product.repeats);
  outcome.checked = product.repeats;
  outcome.rates = {{kernel_.measurement, shape_.operations() * repeats, timeForOne_ * repeats}};
  if (pass.proveChecker && outcome.wrong == 0 && !outcome.unstable) {
    plantError(device_, {product.outputs, layout_.outputBytes}, pass.seed);
    requireSeen(judge(product, false).wrong > 0, kernel_.name);
  }
  return outcome;
}

Product ProductCheck::compute(Word seed, size_t repeats) {
  auto* arena = workspace_.arena.data();
  const Product product{kernel_.precision,       shape_, arena, arena + layout_.b,
                        arena + layout_.outputs, repeats};
  writeOperands(seed);
  device_.poison(product.outputs, repeats * layout_.outputBytes);
  timeForOne_ = timeOf([&] { device_.multiply(product); }) / repeats;
  return product;
}

size_t ProductCheck::repeatsFor(Seconds slice) const {
  if (timeForOne_ == Seconds{}) return kLeastRepeats;
  const size_t fitting = (workspace_.arena.size() - layout_.outputs) / layout_.outputBytes;
  const size_t wanted =
      std::min({static_cast<size_t>(slice / timeForOne_), fitting, workspace_.info.scale.mostRepeats});
  return std::max(wanted, kLeastRepeats);
}

std::vector<Word> ProductCheck::download(const Product& product, size_t repeat) const {
  std::vector<Word> output(layout_.outputBytes / sizeof(Word));
  device_.copy(output.data(), product.outputs + repeat * layout_.outputBytes, layout_.outputBytes);
  return output;
}

Word ProductCheck::elementOf(std::span<const Word> output, size_t index) const {
  if (format_.output == Output::Fp64) return output[index];
  return (output[index / 2] >> (index % 2 * 32)) & lowBits(32);
}

std::string ProductCheck::placeOf(size_t index) const {
  return fmt::format("row {}, column {}", index / shape_.columns, index % shape_.columns);
}

}  // namespace burnin::sdc
