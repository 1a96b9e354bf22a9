#pragma once

#include <CLI/CLI.hpp>

#include "cli/cluster/cluster.hpp"
#include "cli/command.hpp"
#include "core/formats/lines.hpp"

/// The commands are headers, so that CLI11, which is slow to compile, is in main.cpp alone.
namespace burnin::cli {

/// A command with options of its own, which leaves its result in `exitCode`.
template <typename Options>
std::pair<CLI::App&, Options&> addCommand(CLI::App& app, const std::string& name,
                                          const std::string& description,
                                          ExitCode (*function)(const Options&), ExitCode& exitCode) {
  const auto options = std::make_shared<Options>();
  auto& command = *app.add_subcommand(name, description);
  command.callback([options, function, &exitCode] { exitCode = function(*options); });
  return {command, *options};
}

inline void addFormat(CLI::App& command, Format& format) {
  const auto store = [&format](const std::string& name) {
    format = name == "json" ? Format::Json : Format::Table;
  };
  command
      .add_option_function<std::string>("-o,--output", store,
                                        "Print tables for people (the default), or JSON for programs")
      ->check(CLI::IsMember({"table", "json"}).description(""))
      ->type_name("table|json");
}

inline void addCluster(CLI::App& command, ClusterOptions& cluster) {
  command
      .add_option("--kubeconfig", cluster.kubeconfig,
                  "The kubeconfig to use; by default $KUBECONFIG, or ~/.kube/config")
      ->type_name("FILE");
  command
      .add_option("--context", cluster.context, "The kubeconfig's context to use; by default its current one")
      ->type_name("NAME");
}

inline void addNamespace(CLI::App& command, std::string& ns) {
  command
      .add_option("-n,--namespace", ns,
                  "The operator's namespace; by default the one in which an operator is running")
      ->type_name("NAME");
}

/// An option whose text `parse` turns into `value`, or refuses with std::invalid_argument.
template <typename Value, typename Parse>
CLI::Option* addParsed(CLI::App& command, const std::string& flags, const std::string& typeName, Value& value,
                       Parse parse, const std::string& description) {
  const auto store = [flags, &value, parse](const std::string& text) {
    try {
      value = parse(text);
    } catch (const std::invalid_argument& error) {
      throw CLI::ValidationError(flags.substr(0, flags.find(',')), error.what());
    }
  };
  return command.add_option_function<std::string>(flags, store, description)->type_name(typeName);
}

inline auto upTo(int most) {
  return [most](const std::string& text) {
    const int number = numberIn<int>(text).value_or(0);
    if (number >= 1 && number <= most) return number;
    throw std::invalid_argument("'" + text + "' is not a whole number from 1 to " + std::to_string(most));
  };
}

inline Duration parsePause(const std::string& text) {
  const auto pause = parseDuration(text);
  if (pause < std::chrono::milliseconds{100}) throw std::invalid_argument("it must be 100ms or more");
  return pause;
}

inline CLI::Option* addCampaignFile(CLI::App& command, std::string& file, std::string& campaign) {
  auto* option = command.add_option(
      "FILE", file, "A BurnInCampaign or BurnInSchedule in YAML or JSON; - for standard input");
  command.add_option("--campaign", campaign, "The campaign to use, if the file has several")
      ->type_name("NAME")
      ->needs(option);
  return option->required()->type_name("");
}

}  // namespace burnin::cli
