#include "core/formats/training_reference.hpp"

#include <nlohmann/json.hpp>

#include <stdexcept>

#include "core/api/text.hpp"

namespace burnin {
namespace {

using nlohmann::json;

constexpr int kSchema = 1;
constexpr size_t kHashDigits = 16;

TrainingReference::Entry entryFrom(const json& object) {
  TrainingReference::Entry entry;
  object.at("key").get_to(entry.fingerprints.key);
  // The conversion would wrap a negative step around, and is undefined for one such as 1e300.
  for (const auto& pair : object.at("byStep")) {
    if (pair.is_array() && !pair.at(0).is_number_unsigned())
      throw std::invalid_argument("a step is not a whole number of at least 0");
  }
  object.at("byStep").get_to(entry.fingerprints.byStep);
  object.at("about").get_to(entry.about);
  // A damaged hash would fail every node.
  for (const auto& [step, hash] : entry.fingerprints.byStep) {
    if (hash.size() == kHashDigits && hash.find_first_not_of("0123456789abcdef") == std::string::npos)
      continue;
    throw std::invalid_argument("the hash of step " + std::to_string(step) + " is not 16 small hex digits");
  }
  return entry;
}

}  // namespace

std::string formatReference(const TrainingReference& reference) {
  json object{{"schema", kSchema}, {"campaign", reference.campaign}, {"entries", json::array()}};
  for (const auto& [fingerprints, about] : reference.entries) {
    object["entries"].push_back(
        {{"key", fingerprints.key}, {"byStep", fingerprints.byStep}, {"about", about}});
  }
  return toLine(object);
}

TrainingReference parseReference(std::string_view text) {
  if (text.size() > kMaxReferenceBytes) throw std::invalid_argument("it is larger than the limit of 1 MiB");
  try {
    const auto object = json::parse(text);
    if (object.at("schema") != kSchema) throw std::invalid_argument("'schema' is not 1");
    TrainingReference reference{object.at("campaign").get<std::string>()};
    for (const auto& entry : object.at("entries")) reference.entries.push_back(entryFrom(entry));
    if (reference.entries.empty()) throw std::invalid_argument("it has no entries");
    return reference;
  } catch (const json::exception& error) {
    throw std::invalid_argument(head(error.what(), 200));
  }
}

}  // namespace burnin
