#pragma once

#include "core/formats/dcgm_json.hpp"
#include "core/formats/dcgm_table.hpp"
#include "core/formats/json_in_log.hpp"

namespace burnin {

/// Reads what `dcgmi diag` prints, as JSON or as a table, in bounded memory. Colours, line prefixes and the
/// text around it are ignored. Several runs add up.
class DcgmLogReader {
 public:
  void read(std::string_view line);

  /// Whether a document or a table of DCGM's has begun.
  bool recognises() const { return json_.recognises() || table_.recognises(); }
  /// What the lines so far amount to.
  DcgmReport report() const;

 private:
  JsonInLog json_{kDcgmRootKeys};
  DcgmTableReader table_;
  DcgmReport report_;
};

}  // namespace burnin
