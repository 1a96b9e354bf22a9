#pragma once

#include <sstream>

#include "cli/cluster/records.hpp"
#include "cli/commands/options.hpp"

/// Completion speaks the protocol of kubectl's plugins: a candidate on each line, and then a directive.
namespace burnin::cli {

inline constexpr const char* kBashCompletion = R"sh(_burnin() {
  local words lines
  # COMP_WORDS would be split at = and : too.
  read -ra words <<<"${COMP_LINE:0:COMP_POINT}"
  [[ ${COMP_LINE:COMP_POINT-1:1} != ' ' ]] || words+=('')
  mapfile -t lines < <("${words[0]}" __complete "${words[@]:1}" 2>/dev/null)
  COMPREPLY=("${lines[@]:0:${#lines[@]}-1}")
  [[ ${lines[-1]} != :0 ]] || compopt -o default
}
complete -F _burnin burnin kubectl-burnin
)sh";

inline constexpr const char* kZshCompletion = R"sh(_burnin() {
  local -a lines
  lines=("${(@f)$($words[1] __complete "${(@)words[2,CURRENT]}" 2>/dev/null)}")
  if [[ $lines[-1] == :0 ]]; then _files; else compadd -- $lines[1,-2]; fi
}
compdef _burnin burnin kubectl-burnin
)sh";

inline constexpr const char* kFishCompletion = R"sh(function __burnin_complete
    set -l current (commandline -ct)
    set -l lines (burnin __complete (commandline -opc)[2..] "$current" 2>/dev/null)
    if test "$lines[-1]" = :0
        __fish_complete_path "$current"
    else
        string match -v ':*' -- $lines
    end
end
complete -c burnin -f -a '(__burnin_complete)'
)sh";

/// Where the words so far have led on a command line.
struct CompletionPoint {
  const CLI::App* command = nullptr;
  /// The one whose value comes next, if any.
  const CLI::Option* option = nullptr;
  size_t positionals = 0;
  ClusterOptions cluster;

  void pass(const std::string& word) {
    const auto equals = word.starts_with("--") ? word.find('=') : std::string::npos;
    if (option != nullptr) {
      if (option->check_lname("kubeconfig")) cluster.kubeconfig = word;
      if (option->check_lname("context")) cluster.context = word;
      option = nullptr;
    } else if (word.size() > 1 && word.front() == '-') {
      option = command->get_option_no_throw(word.substr(0, equals));
      if (option != nullptr && option->get_expected_min() == 0) option = nullptr;
      if (option != nullptr && equals != std::string::npos) pass(word.substr(equals + 1));
    } else if (const auto named =
                   command->get_subcommands([&](const CLI::App* each) { return each->check_name(word); });
               !named.empty()) {
      command = named.front();
    } else {
      ++positionals;
    }
  }

  /// An option's type name, or a positional's own name.
  std::string expected() const {
    if (option != nullptr) return option->get_type_name();
    const auto all = command->get_options([](const CLI::Option* each) { return each->get_positional(); });
    if (positionals < all.size()) return all[positionals]->get_name(true);
    return !all.empty() && all.back()->get_expected_max() > 1 ? all.back()->get_name(true) : "";
  }
};

inline std::vector<std::string> candidatesAt(const CompletionPoint& point, const std::string& partial) {
  std::vector<std::string> candidates;
  const auto expected = point.expected();
  if (point.option == nullptr && partial.starts_with('-')) {
    for (const auto* option : point.command->get_options()) {
      for (const auto& name : option->get_lnames()) candidates.push_back("--" + name);
    }
  } else if (expected == "CAMPAIGN" || expected == "BEFORE" || expected == "AFTER" || expected == "NODE") {
    Cluster cluster{point.cluster, std::chrono::seconds{3}};
    candidates = expected == "NODE" ? nodeNames(cluster) : campaignNames(cluster);
  } else if (expected == "SHELL" || expected.find('|') != std::string::npos) {
    std::istringstream choices(expected == "SHELL" ? "bash|zsh|fish" : expected);
    for (std::string choice; std::getline(choices, choice, '|');) candidates.push_back(choice);
  } else if (point.option == nullptr) {
    for (const auto* each : point.command->get_subcommands({})) candidates.push_back(each->get_name());
  }
  return candidates;
}

/// `words` follow the program's name. The last is the one that is being typed, and may be empty.
inline void complete(const CLI::App& app, const std::vector<std::string>& words) {
  CompletionPoint point{&app};
  for (size_t i = 0; i + 1 < words.size(); ++i) point.pass(words[i]);
  const auto partial = words.empty() ? "" : words.back();
  try {
    for (const auto& candidate : candidatesAt(point, partial)) {
      if (candidate.starts_with(partial)) std::puts(candidate.c_str());
    }
  } catch (const UsageError&) {
    // An error in the middle of a command line would only be in the way.
    std::puts(":4");
    return;
  }
  const bool wantsFile =
      (point.expected() == "FILE" || point.expected() == "PATH") && !partial.starts_with('-');
  std::puts(wantsFile ? ":0" : ":4");
}

inline ExitCode printCompletion(const std::string& shell) {
  if (shell == "bash") std::fputs(kBashCompletion, stdout);
  if (shell == "zsh") std::fputs(kZshCompletion, stdout);
  if (shell == "fish") std::fputs(kFishCompletion, stdout);
  return ExitCode::Passed;
}

inline void addCompletion(CLI::App& app, ExitCode& exitCode) {
  const auto [command, shell] =
      addCommand(app, "completion", "Print a script that completes commands, options and names",
                 printCompletion, exitCode);
  command.add_option("SHELL", shell, "The shell: bash, zsh or fish")
      ->required()
      ->check(CLI::IsMember({"bash", "zsh", "fish"}).description(""))
      ->type_name("");
  command.footer(R"(
The script completes commands, options, and the names of the cluster's campaigns and nodes. In zsh,
load it after compinit. 'kubectl burnin' needs no script: kubectl's own completion calls
kubectl_complete-burnin, which is installed beside burnin.

Examples:
  source <(burnin completion bash)
  burnin completion fish > ~/.config/fish/completions/burnin.fish

Exit codes: 0 printed, 2 wrong usage.)");
}

}  // namespace burnin::cli
