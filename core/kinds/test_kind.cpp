#include "core/kinds/test_kind.hpp"

#include <nlohmann/json.hpp>

#include <stdexcept>

namespace burnin {

std::shared_ptr<const TestKind> readTestKind(const nlohmann::json& test) {
  for (const auto& [name, read] :
       {std::pair{"health", &readHealth}, std::pair{"sdc", &readSdc}, std::pair{"hpl", &readHpl}}) {
    if (test.contains(name)) return read(test.at(name));
  }
  throw std::invalid_argument("test '" + test.value("name", "") + "' is of no kind that this operator knows");
}

}  // namespace burnin
