#include "bench/fastest.hpp"

#include "workload-images/worker/sdc/checks/product_check.hpp"

namespace burnin::sdc {
namespace {

constexpr Seconds kShapeTrial{0.03};

/// Operations a second; zero if it does not run.
double speedOf(Workspace& workspace, Precision precision, const Shape& shape) {
  auto product = plainProduct(workspace, precision, shape);
  const size_t most = product.repeats;
  if (most == 0) return 0;
  const auto multiply = [&] { workspace.device->multiply(product); };
  try {
    product.repeats = 1;
    // The first launch loads the code.
    multiply();
    product.repeats = std::clamp<size_t>(static_cast<size_t>(kShapeTrial / timeOf(multiply)), 1, most);
    return shape.operations() * static_cast<double>(product.repeats) / timeOf(multiply).count();
  } catch (const LaunchRefused&) {
    return 0;
  }
}

}  // namespace

Product plainProduct(Workspace& workspace, Precision precision, const Shape& shape) {
  const ProductLayout layout(precision, shape);
  if (layout.bytesFor(1) > workspace.arena.size()) return {.repeats = 0};
  auto* arena = workspace.arena.data();
  const auto write = [&](size_t offset, size_t rows) {
    const WriteFullOperands job{reinterpret_cast<Word*>(arena + offset), layout.rowWords, formatOf(precision),
                                mix(offset), workspace.info.fastDenormals};
    workspace.device->run(job, rows, 1);
  };
  write(0, shape.rows);
  write(layout.b, shape.columns);
  const size_t fitting = (workspace.arena.size() - layout.outputs) / layout.outputBytes;
  return {precision,
          shape,
          arena,
          arena + layout.b,
          arena + layout.outputs,
          std::min(fitting, workspace.info.scale.mostRepeats)};
}

Shape fastestShape(Workspace& workspace, Precision precision) {
  auto fastest = workspace.device->shapeFor(precision);
  double best = 0;
  for (const auto& shape : workspace.device->otherShapesFor(precision)) {
    const double speed = speedOf(workspace, precision, shape);
    if (speed <= best) continue;
    best = speed;
    fastest = shape;
  }
  return fastest;
}

}  // namespace burnin::sdc
