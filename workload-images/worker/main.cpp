#include <iostream>

#include "machine/gpu/driver_paths.hpp"
#include "workload-images/worker/commands/dcgm.hpp"
#include "workload-images/worker/commands/group.hpp"
#include "workload-images/worker/commands/health.hpp"
#include "workload-images/worker/commands/host.hpp"
#include "workload-images/worker/commands/hpl.hpp"
#include "workload-images/worker/commands/install.hpp"
#include "workload-images/worker/commands/nccl.hpp"
#include "workload-images/worker/commands/network.hpp"
#include "workload-images/worker/commands/rdma.hpp"
#include "workload-images/worker/commands/sdc.hpp"
#include "workload-images/worker/commands/training.hpp"
#ifdef BURNIN_CUSTOM
#include "workload-images/worker/commands/custom.hpp"
#endif

int main(int argc, char** argv) {
  using namespace burnin::worker;
  burnin::findDriver(argv);
  burnin::stopOnSignals();
  CLI::App app("Runs one burn-in test on this machine and prints its result document.", "burnin-worker");
  app.set_version_flag("--version", BURNIN_VERSION);
  app.require_subcommand(1);
  for (const auto add : {addHealth, addHost, addSdc, addHpl, addNccl, addRdma, addDcgm, addTraining})
    add(app);
#ifdef BURNIN_CUSTOM
  addNetworkCheck(addCustom(app));
#endif
  addGroupCommands(app);
  addInstall(app);
  for (const auto* name : {"hpl", "nccl", "rdma", "training", "node"})
    addNetworkCheck(*app.get_subcommand(name));
  try {
    app.parse(argc, argv);
    return kExitPassed;
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? kExitPassed : kExitUsage;
  } catch (const std::exception& error) {
    std::cerr << "burnin-worker: " << error.what() << '\n';
    return kExitInconclusive;
  }
}
