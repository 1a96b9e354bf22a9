#pragma once

#include "cli/local/saved_run.hpp"

namespace burnin::cli {

/// The files that `burnin run -o json` has written on many machines.
struct RunFolder {
  /// One for each node, all of the campaign that most files are of.
  std::vector<SavedRun> runs;
  /// Nodes that have only a run of something else, each with what that was.
  std::map<std::string, std::string> strangers;
  /// They name each file that is not counted.
  std::vector<std::string> notes;
  /// Whether such a file tells of a bad node, or may have.
  bool isIncomplete = false;
};

/// Leaves out hidden files and folders within, and unless `nodes` is empty, all other nodes. Throws
/// UsageError.
RunFolder readRunFolder(const std::string& path, const std::vector<std::string>& nodes);

}  // namespace burnin::cli
