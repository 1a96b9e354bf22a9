#include "cli/run/device_tables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <span>

#include "cli/output/words.hpp"
#include "core/api/result.hpp"

namespace burnin::cli {
namespace {

using Siblings = std::vector<const DeviceReport*>;

constexpr size_t kColumnsInTable = 8;
constexpr size_t kMostInColumns = 2 * kColumnsInTable;
constexpr size_t kMostNamed = 4;
constexpr double kSlowShare = 0.95;

/// gpu0 and gpu1 are siblings, and so are mlx5_0/1 and mlx5_1/1.
std::vector<Siblings> familiesOf(const std::vector<DeviceReport>& devices) {
  std::vector<Siblings> families;
  std::map<std::string, size_t> positions;
  for (const auto& device : devices) {
    if (device.measurements.empty()) continue;
    const auto stem = device.name.substr(0, device.name.find_first_of("0123456789"));
    const auto [position, isNew] = positions.emplace(stem, families.size());
    if (isNew) families.emplace_back();
    families[position->second].push_back(&device);
  }
  return families;
}

/// One measurement across siblings.
struct Spread {
  std::string name;
  std::string unit;
  /// Rising, each with its device.
  std::vector<std::pair<double, std::string>> values;

  bool isSpeed() const { return burnin::isSpeed(name); }

  /// Of two in the middle, the healthier: half of the devices can then stand out.
  double median() const { return values[(values.size() - (isSpeed() ? 0 : 1)) / 2].first; }

  bool standsOut(double value) const {
    return isSpeed() ? value < kSlowShare * median() : unit.empty() && value != 0 && median() == 0;
  }
};

std::vector<Spread> spreadsOf(const Siblings& siblings) {
  std::map<std::string, Spread> byName;
  for (const auto* device : siblings) {
    for (const auto& [name, value] : device->measurements) {
      auto& spread = byName.try_emplace(name, Spread{name, std::string{unitOf(name)}}).first->second;
      spread.values.emplace_back(value, device->name);
    }
  }
  std::vector<Spread> spreads;
  for (auto& [name, spread] : byName) {
    std::ranges::sort(spread.values);
    spreads.push_back(std::move(spread));
  }
  std::ranges::stable_sort(
      spreads, {}, [](const Spread& spread) { return std::pair{!spread.isSpeed(), spread.unit.empty()}; });
  return spreads;
}

Span cellOf(const Spread& spread, const DeviceReport& device) {
  const auto found = device.measurements.find(spread.name);
  if (found == device.measurements.end()) return "- ";
  const auto number = formatNumber(found->second);
  return spread.standsOut(found->second) ? Span{number + "*", Style::Doubtful} : Span{number + " "};
}

void addDeviceColumns(Table& table, const std::vector<Spread>& spreads,
                      std::span<const DeviceReport* const> devices) {
  for (const auto* device : devices) {
    table.columns.push_back({device->name + " ", true});
    for (size_t i = 0; i < spreads.size(); ++i) table.rows[i].push_back(cellOf(spreads[i], *device));
  }
}

/// The furthest out come first.
std::string thoseStandingOut(const Spread& spread) {
  auto marked = spread.values;
  std::erase_if(marked, [&](const auto& entry) { return !spread.standsOut(entry.first); });
  if (!spread.isSpeed()) std::ranges::reverse(marked);
  std::vector<std::string> names;
  names.reserve(marked.size());
  for (const auto& [value, device] : marked)
    names.push_back(fmt::format("{} {}*", device, formatNumber(value)));
  return listed(names, kMostNamed);
}

void addSpreadColumns(Table& table, const std::vector<Spread>& spreads) {
  table.columns.insert(table.columns.end(),
                       {{"DEVICES", true}, {"MIN", true}, {"MEDIAN", true}, {"MAX", true}, {"OUTLIERS"}});
  for (size_t i = 0; i < spreads.size(); ++i) {
    const auto& values = spreads[i].values;
    table.rows[i].insert(table.rows[i].end(), {std::to_string(values.size()),
                                               formatNumber(values.front().first),
                                               formatNumber(spreads[i].median()),
                                               formatNumber(values.back().first),
                                               {thoseStandingOut(spreads[i]), Style::Doubtful}});
  }
}

std::vector<Table> tablesOf(const std::string& test, const Siblings& siblings,
                            const std::vector<Spread>& spreads) {
  Table names{.columns = {{"TEST " + test}, {"UNIT"}}};
  for (const auto& spread : spreads) names.rows.push_back({spread.name, spread.unit});
  std::vector<Table> tables;
  if (siblings.size() > kMostInColumns) {
    addSpreadColumns(tables.emplace_back(names), spreads);
    return tables;
  }
  for (size_t first = 0; first < siblings.size(); first += kColumnsInTable) {
    const auto count = std::min(kColumnsInTable, siblings.size() - first);
    addDeviceColumns(tables.emplace_back(names), spreads, std::span{siblings}.subspan(first, count));
  }
  return tables;
}

}  // namespace

Table identityTable(const std::vector<DeviceReport>& devices) {
  Table table{.columns = {{"DEVICE"}, {"MODEL"}, {"UUID"}, {"SERIAL"}, {"PCI ADDRESS"}}};
  std::set<std::string> seen;
  for (const auto& device : devices) {
    if (device.uuid.empty() && device.serial.empty() && device.pciAddress.empty()) continue;
    if (!seen.insert(device.name).second) continue;
    table.rows.push_back({device.name, device.model, device.uuid, device.serial, device.pciAddress});
  }
  return table;
}

bool printMeasurements(const Console& console, const std::string& test,
                       const std::vector<DeviceReport>& devices) {
  bool marked = false;
  for (const auto& siblings : familiesOf(devices)) {
    const auto spreads = spreadsOf(siblings);
    for (const auto& spread : spreads) marked = marked || !thoseStandingOut(spread).empty();
    for (const auto& table : tablesOf(test, siblings, spreads)) printSection(console, table);
  }
  return marked;
}

}  // namespace burnin::cli
