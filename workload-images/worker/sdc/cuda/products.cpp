#include "workload-images/worker/sdc/cuda/products.hpp"

#include <cublasLt.h>

#include <array>
#include <map>
#include <stdexcept>
#include <tuple>

#include "workload-images/worker/sdc/cuda/status.hpp"

namespace burnin::sdc {
namespace {

void require(cublasStatus_t status, const char* doing) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  throw std::runtime_error(std::string{doing} + ": " + cublasLtGetStatusString(status));
}

template <typename Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, cublasStatus_t (*)(Handle)>;

template <typename Handle, typename Create, typename... Arguments>
Owned<Handle> make(Create create, cublasStatus_t (*destroy)(Handle), Arguments... arguments) {
  Handle handle = nullptr;
  require(create(&handle, arguments...), "setting up cuBLASLt");
  return {handle, destroy};
}

struct Types {
  cudaDataType_t operand;
  cublasComputeType_t compute;
  /// Also that of alpha and beta.
  cudaDataType_t output;
};

Types typesOf(Precision precision) {
  switch (precision) {
    case Precision::Fp64:
      return {CUDA_R_64F, CUBLAS_COMPUTE_64F, CUDA_R_64F};
    case Precision::Fp32:
      return {CUDA_R_32F, CUBLAS_COMPUTE_32F, CUDA_R_32F};
    case Precision::Tf32:
      return {CUDA_R_32F, CUBLAS_COMPUTE_32F_FAST_TF32, CUDA_R_32F};
    case Precision::Fp16:
      return {CUDA_R_16F, CUBLAS_COMPUTE_32F, CUDA_R_32F};
    case Precision::Bf16:
      return {CUDA_R_16BF, CUBLAS_COMPUTE_32F, CUDA_R_32F};
    case Precision::Fp8:
      return {CUDA_R_8F_E4M3, CUBLAS_COMPUTE_32F, CUDA_R_32F};
    case Precision::Int8:
      break;
  }
  return {CUDA_R_8I, CUBLAS_COMPUTE_32I, CUDA_R_32I};
}

const void* oneIn(Output output) {
  static constexpr double kDouble = 1;
  static constexpr float kFloat = 1;
  static constexpr int32_t kInteger = 1;
  if (output == Output::Fp64) return &kDouble;
  if (output == Output::Fp32) return &kFloat;
  return &kInteger;
}

Owned<cublasLtMatrixLayout_t> layoutOf(cudaDataType_t type, size_t rowLength, size_t rows) {
  return make(cublasLtMatrixLayoutCreate, cublasLtMatrixLayoutDestroy, type, rowLength, rows,
              static_cast<int64_t>(rowLength));
}

/// cuBLASLt stores by columns, so it sees each of our matrices transposed, and our output is its
/// Bᵀ·A. That is also the one layout that it takes in every precision.
struct Plan {
  Plan(cublasLtHandle_t library, Precision precision, const Shape& shape)
      : types(typesOf(precision)),
        operation(make(cublasLtMatmulDescCreate, cublasLtMatmulDescDestroy, types.compute, types.output)),
        a(layoutOf(types.operand, shape.depth, shape.rows)),
        b(layoutOf(types.operand, shape.depth, shape.columns)),
        output(layoutOf(types.output, shape.columns, shape.rows)) {
    set(CUBLASLT_MATMUL_DESC_TRANSA, int32_t{CUBLAS_OP_T});
    if (precision == Precision::Fp8) set(CUBLASLT_MATMUL_DESC_FAST_ACCUM, int8_t{0});
    findAlgorithms(library);
  }

  template <typename Value>
  void set(cublasLtMatmulDescAttributes_t attribute, Value value) const {
    require(cublasLtMatmulDescSetAttribute(operation.get(), attribute, &value, sizeof value),
            "describing a product");
  }

  /// Tests take the library's first choice, never the fastest in a trial: like GPUs must choose alike.
  void findAlgorithms(cublasLtHandle_t library) {
    const auto preference = make(cublasLtMatmulPreferenceCreate, cublasLtMatmulPreferenceDestroy);
    const auto prefer = [&](cublasLtMatmulPreferenceAttributes_t attribute, auto value) {
      require(cublasLtMatmulPreferenceSetAttribute(preference.get(), attribute, &value, sizeof value),
              "describing a product");
    };
    prefer(CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, uint64_t{Products::kWorkspaceBytes});
    // A split sum is then added up in a second pass, in a fixed order.
    prefer(CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK, uint32_t{CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE});

    std::array<cublasLtMatmulHeuristicResult_t, Products::kMostChoices> choices{};
    int found = 0;
    const auto status =
        cublasLtMatmulAlgoGetHeuristic(library, operation.get(), b.get(), a.get(), output.get(), output.get(),
                                       preference.get(), Products::kMostChoices, choices.data(), &found);
    if (status == CUBLAS_STATUS_NOT_SUPPORTED) return;
    require(status, "choosing an algorithm");
    for (const auto& choice : std::span{choices}.first(found)) algorithms.push_back(choice.algo);
  }

  Types types;
  Owned<cublasLtMatmulDesc_t> operation;
  Owned<cublasLtMatrixLayout_t> a;
  Owned<cublasLtMatrixLayout_t> b;
  Owned<cublasLtMatrixLayout_t> output;
  std::vector<cublasLtMatmulAlgo_t> algorithms;
};

std::string describeAlgorithm(const cublasLtMatmulAlgo_t& algorithm) {
  std::string description;
  const auto describe = [&](cublasLtMatmulAlgoConfigAttributes_t attribute, auto value) {
    size_t written = 0;
    require(cublasLtMatmulAlgoConfigGetAttribute(&algorithm, attribute, &value, sizeof value, &written),
            "asking about an algorithm");
    description += std::to_string(value) + '.';
  };
  for (const auto attribute : {CUBLASLT_ALGO_CONFIG_ID, CUBLASLT_ALGO_CONFIG_TILE_ID,
                               CUBLASLT_ALGO_CONFIG_STAGES_ID, CUBLASLT_ALGO_CONFIG_SPLITK_NUM,
                               CUBLASLT_ALGO_CONFIG_REDUCTION_SCHEME, CUBLASLT_ALGO_CONFIG_CUSTOM_OPTION}) {
    describe(attribute, uint32_t{});
  }
  describe(CUBLASLT_ALGO_CONFIG_INNER_SHAPE_ID, uint16_t{});
  describe(CUBLASLT_ALGO_CONFIG_CLUSTER_SHAPE_ID, uint16_t{});
  return description;
}

/// From CUDA's release notes (CUB-8874), which name no first version and no shapes.
std::string knownBugIn(Precision precision) {
  constexpr size_t kCuda13 = 130000;
  if (precision != Precision::Int8 || cublasLtGetVersion() > kCuda13) return {};
  return "cuBLASLt before CUDA 13.0 Update 1 can get INT8 products wrong";
}

}  // namespace

struct Products::State {
  const Plan& planFor(Precision precision, const Shape& shape) {
    const std::tuple key{precision, shape.rows, shape.columns, shape.depth};
    return plans.try_emplace(key, library.get(), precision, shape).first->second;
  }

  cudaStream_t stream;
  Buffer workspace;
  Owned<cublasLtHandle_t> library = make(cublasLtCreate, cublasLtDestroy);
  std::map<std::tuple<Precision, size_t, size_t, size_t>, Plan> plans;
};

Products::Products(cudaStream_t stream, Buffer workspace) : state_(new State{stream, std::move(workspace)}) {}

Products::~Products() = default;

std::vector<Shape> Products::withAlgorithms(Precision precision, const Shape& size, unsigned most) {
  const auto& algorithms = state_->planFor(precision, size).algorithms;
  std::vector<Shape> shapes;
  for (unsigned choice = 0; choice < most && choice < algorithms.size(); ++choice) {
    auto& shape = shapes.emplace_back(size);
    shape.algorithm = describeAlgorithm(algorithms[choice]);
    shape.knownBug = knownBugIn(precision);
    shape.choice = choice;
  }
  return shapes;
}

void Products::launch(const Product& product) {
  static constexpr Word kZeroInAnyType = 0;
  const auto& plan = state_->planFor(product.precision, product.shape);
  const auto& algorithm = plan.algorithms.at(product.shape.choice);
  for (size_t repeat = 0; repeat < product.repeats; ++repeat) {
    auto* output = product.outputs + repeat * product.outputBytes();
    const auto status = cublasLtMatmul(
        state_->library.get(), plan.operation.get(), oneIn(formatOf(product.precision).output), product.b,
        plan.b.get(), product.a, plan.a.get(), &kZeroInAnyType, output, plan.output.get(), output,
        plan.output.get(), &algorithm, state_->workspace.get(), kWorkspaceBytes, state_->stream);
    if (status != CUBLAS_STATUS_SUCCESS)
      refuseLaunch(state_->stream, "launching a product", cublasLtGetStatusString(status));
  }
}

std::string Products::libraryVersion() { return std::to_string(cublasLtGetVersion()); }

}  // namespace burnin::sdc
