#include "cli/images/images.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/embedded.hpp"
#include "cli/images/registry.hpp"
#include "cli/input/campaign_file.hpp"
#include "cli/input/yaml_json.hpp"
#include "cli/output/console.hpp"
#include "cli/output/json.hpp"
#include "core/api/json_fields.hpp"

namespace burnin::cli {
namespace {

struct ListedImage {
  std::string name;
  /// Without its registry, as a mirror has it.
  std::string path;
  /// In the chart's values; empty for one that a campaign names.
  std::string key;
};

nlohmann::json chartValues(const std::vector<std::string>& files) {
  auto values = toJson(*parseYaml({"the built-in values", kChartValues}).at(0));
  for (const auto& file : files) {
    const auto source = readSource(file, 3);
    for (const auto& document : parseYaml(source)) {
      if (document->shape != YamlValue::Shape::Map || document->find("apiVersion") != nullptr)
        throw UsageError(source.name + " is not a file of Helm values");
      values.merge_patch(toJson(*document));
    }
  }
  return values;
}

/// By the rules of the chart's _helpers.tpl.
ListedImage chartImage(const nlohmann::json& values, const std::string& key) {
  const auto textOf = [&](const nlohmann::json& owner, const char* name) {
    const auto& value = member(owner, name);
    if (!value.is_null() && !value.is_string())
      throw UsageError(fmt::format("in the values, the {} of images.{} must be text, in quotes", name, key));
    return value.is_null() ? "" : value.get<std::string>();
  };
  const auto& image = member(member(values, "images"), key.c_str());
  auto registry = textOf(member(values, "global"), "imageRegistry");
  if (registry.empty()) registry = textOf(image, "registry");
  if (registry.empty()) registry = textOf(values, "registry");
  if (!registry.empty() && !registry.ends_with('/')) registry += '/';
  auto path = textOf(image, "repository");
  if (path.empty()) throw UsageError(fmt::format("in the values, images.{} has no repository", key));
  const auto digest = textOf(image, "digest");
  const auto tag = textOf(image, "tag");
  path += digest.empty() ? ":" + (tag.empty() ? kVersion : tag) : "@" + digest;
  return {registry + path, path, key};
}

Images imagesIn(const nlohmann::json& values) {
  Images all;
  for (const auto& image : defaults::kImages) all[image.key] = chartImage(values, image.key).name;
  return all;
}

/// Every test's pod has the worker's image too, to copy the worker from.
void narrowTo(const CampaignSpec& spec, const Images& images, std::vector<ListedImage>& list) {
  std::set<std::string> used{list.front().name, images.at(kWorkerImage)};
  for (const auto& step : spec.steps) {
    const int devices = spec.nodes.resource.empty() ? 0 : spec.nodes.expectedDevices.value_or(8);
    if (step.test->kind->appliesTo({.devices = devices}, step.groupSize))
      used.insert(step.test->kind->invocation({.devices = devices}).imageAmong(images));
  }
  std::erase_if(list, [&](const ListedImage& image) { return used.erase(image.name) == 0; });
  for (const auto& name : used) {
    const auto registry = registryOf(name);
    list.push_back({name, name.substr(registry.empty() ? 0 : registry.size() + 1)});
  }
}

}  // namespace

std::string parseRegistry(const std::string& text) {
  const auto isPlain = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view{"._-:/"}.find(static_cast<char>(c)) != std::string_view::npos;
  };
  auto registry = text.substr(0, text.find_last_not_of('/') + 1);
  if (registry.empty() || !std::ranges::all_of(text, isPlain) || text.find("//") != std::string::npos)
    throw std::invalid_argument("'" + text +
                                "' is not like registry.example.com/team, which has no https://");
  return registry;
}

ExitCode images(const ImagesOptions& options) {
  auto values = chartValues(options.values);
  if (!options.registry.empty()) values["registry"] = options.registry;
  std::vector<ListedImage> list{chartImage(values, "operator")};
  for (const auto& image : defaults::kImages) list.push_back(chartImage(values, image.key));
  if (!options.file.empty())
    narrowTo(*readCampaignFile(options.file, options.campaign).settings, imagesIn(values), list);
  const auto copyOf = [&](const ListedImage& image) {
    return options.mirror.empty() ? "" : options.mirror + "/" + image.path;
  };
  for (const auto& image : list) {
    // A script splits each line at its space.
    if (image.name.find(' ') != std::string::npos || printable(image.name) != image.name)
      throw UsageError(printable("'" + image.name + "' is not the name of an image"));
    if (image.key.empty() && !options.mirror.empty())
      printNote(fmt::format("the campaign names {} itself; change that to {}", image.name, copyOf(image)));
  }
  if (options.format == Format::Json) {
    const auto entry = [&](const ListedImage& image) {
      return json::object({{"image", image.name}, {"value", image.key}, {"mirror", copyOf(image)}});
    };
    printJson({{"images", arrayOf(list, entry)}});
  } else {
    for (const auto& image : list) Console{stdout}.print({image.name, " ", copyOf(image)});
  }
  return ExitCode::Passed;
}

}  // namespace burnin::cli
