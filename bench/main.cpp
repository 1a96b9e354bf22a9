#include <CLI/CLI.hpp>

#include <iostream>

#include "bench/bench.hpp"

int main(int argc, char** argv) {
  using namespace burnin::sdc;
  CLI::App app("Benchmarks of the SDC test. The exit code is 1 if a target is missed.", "burnin-bench");
  app.require_subcommand(1);
  const auto addBenchmark = [&](const char* name, const char* description,
                                std::string& backend) -> CLI::App& {
    auto& command = *app.add_subcommand(name, description);
    command.add_option("--backend", backend, "What to test")
        ->required()
        ->check(CLI::IsMember({"cpu", "cuda"}));
    command.option_defaults()->always_capture_default();
    return command;
  };

  DetectionOptions detection;
  auto& detect =
      addBenchmark("detection", "Injected faults caught, beside two rival rules", detection.backend);
  detect.add_option("--trials", detection.trials, "For each fault")->check(CLI::Range(1, 100000));
  detect.add_option("--clean-trials", detection.cleanTrials, "With no fault")->check(CLI::Range(1, 100000));
  detect.add_flag("--small", detection.small, "Shrink the work of each trial");

  LoadOptions load;
  auto& measure =
      addBenchmark("load", "Power, and checked products beside the library at its best", load.backend);
  measure.add_option("--rounds", load.rounds, "Turns that each side gets")->check(CLI::Range(1, 1000));
  measure.add_option("--turn-seconds", load.turnSeconds, "Length of a turn")->check(CLI::Range(0.01, 600.0));
  measure.add_option("--run-seconds", load.runSeconds, "Length of the run whose power is measured, on GPUs")
      ->check(CLI::Range(1, 86400));

  try {
    app.parse(argc, argv);
    const bool hot = detect.parsed() || load.backend != "cuda" || benchmarkPower(load);
    if ((detect.parsed() ? benchmarkDetection(detection) : benchmarkThroughput(load)) && hot) return 0;
    std::cerr << "\nA target was missed.\n";
    return 1;
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  } catch (const std::exception& error) {
    std::cerr << "burnin-bench: " << error.what() << '\n';
    return 3;
  }
}
