#include "cli/input/yaml.hpp"

#include <fmt/core.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <map>
#include <optional>
#include <sstream>
#include <utility>

#include "cli/command.hpp"
#include "cli/output/console.hpp"
#include "core/api/text.hpp"
#include "core/formats/regex.hpp"

namespace burnin::cli {
namespace {

using YamlShape = YamlValue::Shape;

constexpr size_t kMaxDepth = 64;
// Both count what an alias stands for each time that it is used.
constexpr size_t kMaxValues = 200'000;
constexpr size_t kMaxTextMebibytes = 16;
constexpr const char* kNoBreakSpaceAdvice =
    "a no-break space stands where YAML needs a plain one; it may have come with a paste";
constexpr std::string_view kMergeKey = "<<";

/// YAML that parses, but that no resource can be made of.
class Refusal : public YAML::Exception {
 public:
  using YAML::Exception::Exception;
};

/// kubectl reads YAML 1.1, in which `on` is true, `010` is 8 and `1e3` is a whole number.
YamlValue::Scalar typed(const std::string& text) {
  static const Regex kTrue{"^(y|Y|yes|Yes|YES|true|True|TRUE|on|On|ON)$"};
  static const Regex kFalse{"^(n|N|no|No|NO|false|False|FALSE|off|Off|OFF)$"};
  static const Regex kNumber{
      "^[-+]?(0[xX][0-9a-fA-F_]+|([0-9][0-9_]*([.][0-9_]*)?|[.][0-9]+)([eE][-+]?[0-9]+)?)$"};
  if (kTrue.isIn(text)) return true;
  if (kFalse.isIn(text)) return false;
  if (!kNumber.isIn(text)) return text;
  auto digits = text;
  std::erase(digits, '_');
  char* end = nullptr;
  errno = 0;
  const int64_t whole = std::strtoll(digits.c_str(), &end, 0);
  if (errno == 0 && *end == '\0') return whole;
  const double number = std::strtod(digits.c_str(), nullptr);
  if (!std::isfinite(number)) return text;
  if (number == std::trunc(number) && std::abs(number) < 0x1p63) return static_cast<int64_t>(number);
  return number;
}

/// Builds values from the parser's events. yaml-cpp's own tree keeps duplicate keys and merge keys.
class Builder final : public YAML::EventHandler {
 public:
  YamlDocuments documents;
  int lastLine = 1;

  void OnDocumentStart(const YAML::Mark& /*mark*/) override { anchored_.clear(); }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override { addScalar(mark, anchor, {}, "null"); }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& text) override {
    const bool quoted = tag == "!" || tag == "tag:yaml.org,2002:str";
    // To YAML it is a letter, so it would end up in a key or a value.
    static const Regex kMeantAsSpace{"(^|[-: ])\u00a0|\u00a0$"};
    if (tag == "?" && text.find("\u00a0") != std::string::npos && kMeantAsSpace.isIn(text))
      throw YAML::Exception(mark, kNoBreakSpaceAdvice);
    addScalar(mark, anchor, quoted ? text : typed(text), text);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchored_.find(anchor);
    if (found == anchored_.end()) throw Refusal(mark, "an alias is inside its own anchor");
    spend(mark, found->second.cost);
    add(mark, YAML::NullAnchor, found->second);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(mark, anchor, YamlShape::List);
  }

  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(mark, anchor, YamlShape::Map);
  }

  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  struct Cost {
    size_t values = 0;
    size_t bytes = 0;
    size_t depth = 0;
  };

  struct Built {
    std::shared_ptr<const YamlValue> value;
    /// How it reads as a key.
    std::string spelling;
    Cost cost;
  };

  struct Open {
    YAML::Mark mark;
    YAML::anchor_t anchor;
    YamlValue value;
    Cost cost{.values = 1, .depth = 1};
    std::map<std::string, int> linesOfKeys;
    bool awaitsValue = false;
    std::vector<std::shared_ptr<const YamlValue>> merged;
  };

  void spend(const YAML::Mark& mark, const Cost& cost) {
    lastLine = mark.line + 1;
    spent_.values += cost.values;
    spent_.bytes += cost.bytes;
    if (open_.size() + cost.depth > kMaxDepth) {
      throw Refusal(mark, fmt::format("it is nested deeper than the limit of {}", kMaxDepth));
    }
    if (spent_.values > kMaxValues || spent_.bytes > kMaxTextMebibytes << 20U) {
      throw Refusal(mark, fmt::format("with aliases expanded, it is over the limit of {} values or {} MiB",
                                      kMaxValues, kMaxTextMebibytes));
    }
  }

  void addScalar(const YAML::Mark& mark, YAML::anchor_t anchor, YamlValue::Scalar scalar,
                 const std::string& spelling) {
    const Cost cost{.values = 1, .bytes = spelling.size()};
    spend(mark, cost);
    YamlValue value{.line = mark.line + 1, .scalar = std::move(scalar)};
    add(mark, anchor, {std::make_shared<YamlValue>(std::move(value)), spelling, cost});
  }

  void open(const YAML::Mark& mark, YAML::anchor_t anchor, YamlShape shape) {
    Open opened{mark, anchor, {.shape = shape, .line = mark.line + 1}};
    spend(mark, opened.cost);
    open_.push_back(std::move(opened));
  }

  void close() {
    auto closed = std::move(open_.back());
    open_.pop_back();
    // A map's own keys win over merged ones, and earlier merged ones over later.
    for (const auto& source : closed.merged) {
      for (const auto& entry : source->entries) {
        if (closed.linesOfKeys.emplace(entry.key, entry.line).second) closed.value.entries.push_back(entry);
      }
    }
    add(closed.mark, closed.anchor, {std::make_shared<YamlValue>(std::move(closed.value)), {}, closed.cost});
  }

  void add(const YAML::Mark& mark, YAML::anchor_t anchor, const Built& built) {
    if (anchor != YAML::NullAnchor) anchored_[anchor] = built;
    if (open_.empty()) return addDocument(mark, built.value);
    auto& parent = open_.back();
    parent.cost = {parent.cost.values + built.cost.values, parent.cost.bytes + built.cost.bytes,
                   std::max(parent.cost.depth, built.cost.depth + 1)};
    auto& entries = parent.value.entries;
    if (parent.value.shape == YamlShape::List) {
      return entries.push_back({itemStep(entries.size()), mark.line + 1, built.value});
    }
    if (!std::exchange(parent.awaitsValue, !parent.awaitsValue)) return addKey(mark, built);
    if (entries.back().key == kMergeKey) return addMerge(mark, built.value);
    entries.back().value = built.value;
  }

  void addDocument(const YAML::Mark& mark, const std::shared_ptr<const YamlValue>& value) {
    // yaml-cpp answers a stray comma with empty documents for ever.
    if (std::exchange(lastDocumentAt_, mark.pos) == mark.pos) throw YAML::Exception(mark, "stray text");
    if (value->shape != YamlShape::Scalar || !std::holds_alternative<std::nullptr_t>(value->scalar)) {
      documents.push_back(value);
    }
  }

  void addKey(const YAML::Mark& mark, const Built& key) {
    if (key.value->shape != YamlShape::Scalar) {
      throw Refusal(mark, "a key must be text; is this a template that is not filled in?");
    }
    auto& map = open_.back();
    map.value.entries.push_back({key.spelling, mark.line + 1});
    const auto [first, isNew] = map.linesOfKeys.emplace(key.spelling, mark.line + 1);
    if (isNew || key.spelling == kMergeKey) return;
    FieldPath path;
    for (const auto& parent : open_) {
      const auto& entries = parent.value.entries;
      if (parent.value.shape == YamlShape::List) path.push_back(itemStep(entries.size()));
      if (parent.awaitsValue) path.push_back(entries.back().key);
    }
    throw Refusal(
        mark, fmt::format("duplicate field \"{}\", first set on line {}", formatPath(path), first->second));
  }

  void addMerge(const YAML::Mark& mark, const std::shared_ptr<const YamlValue>& value) {
    auto& map = open_.back();
    map.value.entries.pop_back();
    const auto sources =
        value->shape == YamlShape::List ? value->entries : std::vector{YamlValue::Entry{.value = value}};
    for (const auto& source : sources) {
      if (source.value->shape != YamlShape::Map) throw Refusal(mark, "<< needs a map or a list of maps");
      map.merged.push_back(source.value);
    }
  }

  std::vector<Open> open_;
  std::map<YAML::anchor_t, Built> anchored_;
  Cost spent_;
  int lastDocumentAt_ = -1;
};

/// yaml-cpp lets a quote that is never closed swallow the rest of a file, tests and all, unless it meets
/// the end of a document.
std::string withDocumentEnd(const std::string& bytes) {
  using namespace std::string_literals;
  if (bytes.starts_with("\xFF\xFE")) return bytes + "\n\0.\0.\0.\0\n\0"s;
  if (bytes.starts_with("\xFE\xFF")) return bytes + "\0\n\0.\0.\0.\0\n"s;
  return bytes + "\n...\n";
}

/// YAML and kubectl take a lone CR for the end of a line, and yaml-cpp does not.
std::string withLineFeeds(std::string bytes) {
  if (bytes.find('\n') != std::string::npos) return bytes;
  std::ranges::replace(bytes, '\r', '\n');
  return bytes;
}

/// White space that looks right and is not, in the lines where the parser gave up.
std::optional<std::pair<int, const char*>> oddSpaceIn(const std::string& bytes, int first, int last) {
  static const Regex kTabIndent{"^ *\t\\s*[^\\s#\"{}\\]]"};
  static const Regex kMisplaced{"^[^#]*[-: ]\u00a0|^\u00a0|^[^#]*\u00a0\\s*$"};
  std::istringstream lines(bytes);
  int number = 0;
  for (std::string line; ++number <= last && std::getline(lines, line);) {
    if (number < first) continue;
    if (kTabIndent.isIn(line)) return {{number, "it is indented with a tab, and YAML takes only spaces"}};
    if (kMisplaced.isIn(line)) return {{number, kNoBreakSpaceAdvice}};
  }
  return std::nullopt;
}

}  // namespace

std::string formatPath(const FieldPath& path) {
  constexpr size_t kLongestStep = 320;
  std::string text;
  for (const auto& step : path) {
    if (!text.empty() && !step.starts_with('[')) text += '.';
    text += head(step, kLongestStep);
  }
  return text;
}

const YamlValue::Entry* YamlValue::find(std::string_view key) const {
  const auto found = std::ranges::find(entries, key, &Entry::key);
  return found == entries.end() ? nullptr : &*found;
}

std::string YamlValue::textAt(std::string_view key) const {
  const auto* entry = find(key);
  const auto* text = entry != nullptr ? std::get_if<std::string>(&entry->value->scalar) : nullptr;
  return text != nullptr ? *text : "";
}

int YamlValue::lineOf(const FieldPath& path) const {
  int nearest = line;
  const auto* value = this;
  for (const auto& step : path) {
    const auto* entry = value->find(step);
    if (entry == nullptr) break;
    nearest = entry->line;
    value = entry->value.get();
  }
  return nearest;
}

YamlDocuments parseYaml(const Source& source) {
  const auto bytes = withLineFeeds(source.bytes);
  std::istringstream stream(withDocumentEnd(bytes));
  Builder builder;
  try {
    for (YAML::Parser parser(stream); parser.HandleNextDocument(builder);) {
    }
  } catch (const Refusal& error) {
    throw UsageError(fmt::format("{}:{}: {}", source.name, error.mark.line + 1, printable(error.msg)));
  } catch (const YAML::Exception& error) {
    if (error.msg == YAML::ErrorMsg::DOC_IN_SCALAR) {
      throw UsageError(
          fmt::format("{}:{}: a quote here or just below is never closed", source.name, builder.lastLine));
    }
    const int line = error.mark.line + 1;
    if (const auto odd = oddSpaceIn(bytes, std::min(builder.lastLine, line), line + 1))
      throw UsageError(fmt::format("{}:{}: {}", source.name, odd->first, odd->second));
    throw UsageError(fmt::format("{}:{}: cannot read the YAML: {}", source.name, line, printable(error.msg)));
  }
  return std::move(builder.documents);
}

}  // namespace burnin::cli
