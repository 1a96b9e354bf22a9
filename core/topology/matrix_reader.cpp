#include "core/topology/matrix_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <stdexcept>

#include "core/api/text.hpp"
#include "core/formats/lines.hpp"
#include "core/topology/cut_lists.hpp"

namespace burnin {
namespace {

using Words = std::span<const std::string_view>;

constexpr std::string_view kUnknown = "N/A";
constexpr auto kNowhere = std::string_view::npos;

bool isNameCharacter(char c) {
  return (c >= '0' && c <= '9') || (c >= 'A' && c <= 'Z') || (c >= 'a' && c <= 'z') || c == '_';
}

void replaceAll(std::string& text, std::string_view from, std::string_view to) {
  std::string replaced;
  size_t start = 0;
  for (size_t at = 0; (at = text.find(from, start)) != kNowhere; start = at + from.size()) {
    replaced.append(text, start, at - start).append(to);
  }
  if (start > 0) text = replaced.append(text, start);
}

std::string plainLine(std::string_view raw) {
  auto line = withoutColours(raw);
  // The header's underline often survives a paste without its escape character, or with it spelt out.
  for (const auto* escape : {"^[", "\\033", "#033", "\\x1b", "\\u001b", "\\e", "\uFFFD", "\u241B"}) {
    replaceAll(line, escape, "");
  }
  for (const auto* space : {"[4m", "[0m", "\u00A0", "|"}) replaceAll(line, space, " ");
  return line;
}

/// The words after the last `label`, which may have a prefix stuck to it, as in "<stdout>:GPU0".
std::optional<Words> wordsAfter(std::string_view label, Words words) {
  for (size_t i = words.size(); i-- > 0;) {
    if (!words[i].ends_with(label)) continue;
    const auto prefix = words[i].substr(0, words[i].size() - label.size());
    if (prefix.empty() || !isNameCharacter(prefix.back())) return words.subspan(i + 1);
  }
  return std::nullopt;
}

bool isNumbered(std::string_view word, std::string_view kind) {
  return word.starts_with(kind) && numberIn<unsigned>(word.substr(kind.size()));
}

bool looksLikeACell(std::string_view word) {
  return linkNamed(word) || word == kUnknown || (word.front() >= '0' && word.front() <= '9');
}

struct Header {
  size_t line = 0;
  std::vector<std::string> labels;
  /// How many it has of CPU Affinity, NUMA Affinity and GPU NUMA ID, which come in that order.
  size_t affinityColumns = 0;
};

/// Any line with GPU0 in it could be a header; its affinity columns or the next line settle that.
std::optional<Header> possibleHeader(Words words, size_t line) {
  const auto rest = wordsAfter("GPU0", words);
  if (!rest) return std::nullopt;
  const auto find = [&](std::string_view first, std::string_view second) {
    return std::ranges::adjacent_find(*rest, [&](auto a, auto b) { return a == first && b == second; });
  };
  const auto labelsEnd = find("CPU", "Affinity");
  Header header{line, {"GPU0"}};
  header.labels.insert(header.labels.end(), rest->begin(), labelsEnd);
  if (labelsEnd != rest->end()) {
    header.affinityColumns =
        1 + size_t{find("NUMA", "Affinity") != rest->end()} + size_t{find("NUMA", "ID") != rest->end()};
  }
  return header;
}

bool isFirstRow(Words words) {
  const auto cells = wordsAfter("GPU0", words);
  return cells && cells->size() > 1 && cells->front() == "X" && linkNamed((*cells)[1]);
}

/// Reads line by line, and passes over those that are neither a header, the next row nor a NIC's name.
class MatrixReader {
 public:
  void read(std::string_view raw, size_t number, bool terminated) {
    const auto line = plainLine(raw);
    const auto words = wordsOf(line);
    if (words.empty()) return;
    line_ = number;
    terminated_ = terminated;
    auto header = possibleHeader(words, number);
    if (header && header->affinityColumns > 0) return begin(*header);
    if (!inMatrix() && previous_ && isFirstRow(words)) begin(*previous_);
    previous_ = std::move(header);
    if (inMatrix()) {
      const auto cells = wordsAfter(nextLabel(), words);
      if (cells && !cells->empty() && linkNamed(cells->front())) readRow(*cells, line);
    } else {
      readNicName(words);
    }
  }

  Topology finish() {
    if (topology_.labels.empty()) {
      throw std::invalid_argument(
          "no matrix of 'nvidia-smi topo -m': no one line runs from GPU0 to CPU Affinity");
    }
    if (inMatrix()) refuse(fmt::format("the matrix is cut off: it has no row for {}", nextLabel()));
    if (earlier_ && *earlier_ != topology_) {
      line_ = header_.line;
      refuse("this matrix differs from the one before it; give one node's at a time");
    }
    return topology_;
  }

 private:
  [[noreturn]] void refuse(const std::string& why) const {
    throw std::invalid_argument(fmt::format("line {}: {}", line_, why));
  }

  bool inMatrix() const { return topology_.links.size() < topology_.labels.size(); }
  const std::string& nextLabel() const { return topology_.labels[topology_.links.size()]; }

  void begin(const Header& header) {
    if (inMatrix()) {
      refuse(fmt::format("a second matrix begins before the row for {}; give one node's at a time",
                         nextLabel()));
    }
    if (++matrices_ > kMaxMatrixCopies) {
      refuse(fmt::format("the matrices are more than the limit of {}", kMaxMatrixCopies));
    }
    if (!topology_.labels.empty()) earlier_ = finish();
    if (header.labels.size() > kMaxMatrixDevices) {
      refuse(fmt::format("{} devices are over the limit of {}", header.labels.size(), kMaxMatrixDevices));
    }
    header_ = header;
    topology_ = {.labels = header.labels};
    for (const auto& label : header.labels) addColumn(label);
    previous_.reset();
  }

  void addColumn(const std::string& label) {
    const bool isGpu = isNumbered(label, "GPU");
    const bool inOrder = topology_.nics() == 0 && label == fmt::format("GPU{}", topology_.gpus());
    if ((isGpu && !inOrder) || std::ranges::count(topology_.labels, label) > 1) {
      refuse(fmt::format("the column {} is repeated or out of order", head(label, 40)));
    }
    if (isGpu) {
      topology_.affinities.emplace_back();
    } else {
      topology_.nicNames.push_back(isNumbered(label, "NIC") ? "" : label);
    }
  }

  void readRow(Words cells, std::string_view line) {
    const auto& labels = topology_.labels;
    const auto row = topology_.links.size();
    const bool isGpu = row < topology_.affinities.size();
    if (cells.size() < labels.size()) {
      refuse(fmt::format("the row for {} is cut off or wrapped: it has {} of {} links", labels[row],
                         cells.size(), labels.size()));
    }
    const auto columns = labels.size() + (isGpu ? header_.affinityColumns : 0);
    if (cells.size() > columns) {
      if (looksLikeACell(cells[columns])) {
        refuse(fmt::format("the row for {} has more cells than the header has columns", labels[row]));
      }
      // The rest is a reader's remark, such as "<-- slow".
      cells = cells.first(columns);
    }
    std::vector<Link> links;
    links.reserve(labels.size());
    for (size_t column = 0; column < labels.size(); ++column) links.push_back(linkAt(column, cells[column]));
    if (isGpu && header_.affinityColumns > 0) {
      const auto gap = line.substr(cells[labels.size() - 1].end() - line.begin());
      topology_.affinities[row] = affinityFrom(cells.subspan(labels.size()), gap);
    }
    topology_.links.push_back(std::move(links));
  }

  Link linkAt(size_t column, std::string_view cell) const {
    const auto row = topology_.links.size();
    const auto link = linkNamed(cell);
    const auto refuseLink = [&](const std::string& why) {
      refuse(fmt::format("{} to {} is '{}', {}", nextLabel(), topology_.labels[column], head(cell, 40), why));
    };
    if (!link) refuseLink("which is no known link");
    if ((cell == "X") != (row == column)) refuseLink("but X belongs on the diagonal and only there");
    if (column < row && topology_.links[column][row] != *link) {
      refuseLink(fmt::format("but {} the other way", topology_.links[column][row].name));
    }
    return *link;
  }

  /// `rest` is the line after its last link. The driver leaves a cell empty where a cpuset hides the CPUs.
  GpuAffinity affinityFrom(Words cells, std::string_view rest) const {
    const auto gap = rest.substr(0, rest.find_first_not_of(" \t"));
    const auto tabs = std::ranges::count(gap, '\t');
    std::vector<std::string_view> columns(cells.begin(), cells.end());
    if (columns.size() < header_.affinityColumns) {
      const bool endsInUnknown = !columns.empty() && columns.back() == kUnknown;
      const bool emptyByTabs = terminated_ && tabs > (columns.empty() ? 0 : 1);
      if (!endsInUnknown && !emptyByTabs) refuse(fmt::format("the row for {} is cut off", nextLabel()));
      // With the tabs gone, only its form tells a NUMA node from a list of CPUs.
      const bool noCpus = emptyByTabs || columns.size() < 2 || (tabs == 0 && numberIn<int>(columns[0]));
      if (noCpus) columns.insert(columns.begin(), header_.affinityColumns - columns.size(), kUnknown);
    }
    columns.resize(3, kUnknown);
    GpuAffinity affinity{.cpus = numbersIn(columns[0], "CPU Affinity")};
    if (!affinity.cpus.empty()) affinity.cpuList = columns[0];
    affinity.mayBeCut = looksCut(affinity);
    const auto nodes = numbersIn(columns[1], "NUMA Affinity");
    if (!nodes.empty()) affinity.memoryNode = *nodes.begin();
    numbersIn(columns[2], "GPU NUMA ID");
    if (!terminated_ && header_.affinityColumns == 1 && rest.back() != ' ') requireWholeList(affinity.cpus);
    return affinity;
  }

  CpuSet numbersIn(std::string_view cell, std::string_view column) const {
    if (cell == kUnknown) return {};
    try {
      return parseCpus(cell);
    } catch (const std::invalid_argument& error) {
      refuse(fmt::format("{} of {}: {}", column, nextLabel(), error.what()));
    }
  }

  /// The start of a list is a list too, so one that ends the text must be as long as another GPU's.
  void requireWholeList(const CpuSet& cpus) const {
    const auto others = std::span(topology_.affinities).first(topology_.links.size());
    if (std::ranges::none_of(others, [&](const auto& other) { return other.cpus.size() == cpus.size(); })) {
      refuse(fmt::format("the CPUs of {} may be cut off; if they are whole, end the line", nextLabel()));
    }
  }

  void readNicName(Words words) {
    if (words.size() < 2 || !words[words.size() - 2].ends_with(':')) return;
    const auto key = words[words.size() - 2];
    const auto start = key.rfind("NIC");
    if (start == kNowhere) return;
    const auto nics = std::span(topology_.labels).last(topology_.nicNames.size());
    const auto nic = std::ranges::find(nics, key.substr(start, key.size() - start - 1));
    // A legend that stops before its last NIC may have stopped within a name.
    if (nic == nics.end() || (!terminated_ && nic + 1 != nics.end())) return;
    auto& name = topology_.nicNames[nic - nics.begin()];
    if (name.empty()) name = words.back();
  }

  size_t matrices_ = 0;
  size_t line_ = 0;
  bool terminated_ = true;
  std::optional<Header> previous_;
  Header header_;
  Topology topology_;
  std::optional<Topology> earlier_;
};

}  // namespace

Topology readMatrix(std::string_view text) {
  std::string ascii{text};
  // The matrix is ASCII, so this is all that UTF-16 adds to it.
  std::erase(ascii, '\0');
  MatrixReader reader;
  std::string_view rest = ascii;
  for (size_t number = 1; !rest.empty(); ++number) {
    const auto line = rest.substr(0, rest.find_first_of("\r\n"));
    rest.remove_prefix(line.size());
    if (!line.empty()) reader.read(line, number, !rest.empty());
    rest.remove_prefix(rest.starts_with("\r\n") ? 2 : std::min<size_t>(1, rest.size()));
  }
  return reader.finish();
}

}  // namespace burnin
