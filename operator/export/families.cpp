#include "operator/export/families.hpp"

#include <fmt/format.h>
#include <prometheus/text_serializer.h>

#include <utility>

namespace burnin::metrics {

using prometheus::MetricType;

Family::Family(const std::string& name, std::vector<std::string> labels, const std::string& help)
    : family_{{name, help, name.ends_with("_total") ? MetricType::Counter : MetricType::Gauge}},
      labels_(std::move(labels)) {}

void Family::add(std::initializer_list<std::string_view> values, double value) {
  add(std::vector<std::string>(values.begin(), values.end()), value);
}

void Family::add(const std::vector<std::string>& values, double value) {
  auto& family = family_.front();
  auto& series = family.metric.emplace_back();
  series.label.reserve(labels_.size());
  for (size_t i = 0; i < labels_.size(); ++i) series.label.push_back({labels_[i], values.at(i)});
  (family.type == MetricType::Counter ? series.counter.value : series.gauge.value) = value;
  // A series takes far more room than its text.
  constexpr size_t kMostHeld = 256;
  if (family.metric.size() == kMostHeld) serialize();
}

void Family::flush(const TextSink& out) {
  serialize();
  out(std::exchange(text_, {}));
}

void Family::serialize() {
  if (family_.front().metric.empty()) return;
  const auto text = prometheus::TextSerializer{}.Serialize(family_);
  // The lines HELP and TYPE may stand only once.
  const auto start = std::exchange(introduced_, true) ? text.find('\n', text.find('\n') + 1) + 1 : 0;
  text_.append(text, start);
  family_.front().metric.clear();
}

std::string Family::describe() const {
  const auto& family = family_.front();
  return fmt::format("{}\t{}\t{}\t{}\n", family.name,
                     family.type == MetricType::Counter ? "counter" : "gauge", fmt::join(labels_, ","),
                     family.help);
}

}  // namespace burnin::metrics
