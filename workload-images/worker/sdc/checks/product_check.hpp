#pragma once

#include "workload-images/worker/sdc/checks/check.hpp"

namespace burnin::sdc {

/// The fewest among which one wrong output is outvoted.
inline constexpr size_t kLeastRepeats = 3;

/// Where the parts of a product lie in an arena.
struct ProductLayout {
  ProductLayout(Precision precision, const Shape& shape);

  size_t bytesFor(size_t repeats) const { return outputs + repeats * outputBytes; }

  size_t rowWords;
  size_t outputBytes;
  size_t b;
  /// Room for a known product's sequence, and then its weights.
  size_t spare;
  size_t outputs;
};

/// Repeats one product into poisoned outputs for about a slice, and has them judged.
class ProductCheck : public Check {
 public:
  ProductCheck(Kernel kernel, Workspace& workspace);

  Outcome run(const Pass& pass) final;

 protected:
  virtual void writeOperands(Word seed) = 0;
  /// Finds the wrong outputs; `explain` asks for the place too, which is slow.
  virtual Outcome judge(const Product& product, bool explain) = 0;

  Product compute(Word seed, size_t repeats);
  std::vector<Word> download(const Product& product, size_t repeat) const;
  Word* wordsAt(size_t offset) const { return reinterpret_cast<Word*>(workspace_.arena.data() + offset); }
  Word elementOf(std::span<const Word> output, size_t index) const;
  std::string placeOf(size_t index) const;

  Kernel kernel_;
  Workspace& workspace_;
  Device& device_;
  Format format_;
  Shape shape_;
  ProductLayout layout_;

 private:
  size_t repeatsFor(Seconds slice) const;

  Seconds timeForOne_{};
};

}  // namespace burnin::sdc
