#include "core/api/json_fields.hpp"
#include "core/kinds/test_kind.hpp"

namespace burnin {
namespace {

class Hpl final : public TestKind {
 public:
  explicit Hpl(const nlohmann::json& settings)
      : image_(optionalField<std::string>(settings, "image")),
        problemSize_(optionalField<int>(settings, "problemSize")),
        blockSize_(optionalField<int>(settings, "blockSize")) {}

  Duration defaultTimeout() const override { return std::chrono::hours{1}; }

  Invocation invocation(const RunInputs& inputs, const DefaultImages& images) const override {
    std::vector<std::string> arguments{"hpl", "--devices", std::to_string(inputs.devices)};
    if (problemSize_) arguments.insert(arguments.end(), {"--problem-size", std::to_string(*problemSize_)});
    if (blockSize_) arguments.insert(arguments.end(), {"--block-size", std::to_string(*blockSize_)});
    return {.image = image_.value_or(inputs.devices > 0 ? images.hpl : images.hplCpu),
            .arguments = std::move(arguments),
            .usesMpi = true};
  }

 private:
  std::optional<std::string> image_;
  std::optional<int> problemSize_;
  std::optional<int> blockSize_;
};

}  // namespace

std::shared_ptr<const TestKind> readHpl(const nlohmann::json& settings) {
  return std::make_shared<Hpl>(settings);
}

}  // namespace burnin
