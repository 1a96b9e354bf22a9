"""Users' own commands, on real kubelets."""

import pytest

from support import mpi_operator
from support.api import on_cpus

PASSED = "Passed/AllTestsPassed"
PATIENCE = 420


def measured(result, name):
    [value] = [each["value"] for each in result["measurements"] if each["name"] == name]
    return value


@pytest.mark.parametrize("launcher", ["MPIJob", "Job"])
def test_each_rank_on_two_nodes_own_network_knows_its_node(api, launcher):
    if launcher == "MPIJob":
        mpi_operator.program()
    custom = {
        "command": ["sh", "-c", 'echo "1 rank of $OMPI_COMM_WORLD_SIZE on $BURNIN_NODE"'],
        "mpi": {},
        "pass": ["on node1$", "on node2$"],
        "measurements": [
            {"name": "answers", "pattern": "(1) rank", "take": "Sum"},
            {"name": "ranks", "pattern": r"of (\d+) on"},
        ],
    }
    api.start(
        nodes=on_cpus("node1", "node2"),
        launcher=launcher,
        pod={"hostNetwork": True, "sharedMemory": "128Mi"},
        tests=[{"name": "ranks", "custom": custom, "groups": {"sizes": [2]}}],
    )

    api.finish(timeout=PATIENCE)
    assert api.verdicts() == {"node1": PASSED, "node2": PASSED}
    result = api.results()["node2"]
    assert measured(result, "answers") == measured(result, "ranks") >= 2
    api.wait_until_clean()


def test_a_fault_that_shows_only_between_nodes_is_traced_to_its_node(api):
    script = """
        if [ "$BURNIN_NODE" = node3 ] && [ "$OMPI_COMM_WORLD_SIZE" -gt "$OMPI_COMM_WORLD_LOCAL_SIZE" ]; then
          echo "link down"
          exit 1
        fi
        echo OK
    """
    custom = {"command": ["sh", "-c", script], "mpi": {}, "pass": ["OK$"]}
    partners = ["node1", "node2", "node4"]
    api.start(
        nodes=on_cpus("node3", *partners),
        tests=[{"name": "links", "custom": custom, "groups": {"sizes": [1, 2]}}],
    )

    api.finish(timeout=PATIENCE)
    assert api.verdicts() == dict.fromkeys(partners, PASSED) | {"node3": "Failed/DidNotFinish"}
    assert api.quarantined() == {"node3": "DidNotFinish"}
    culprit = api.results()["node3"]
    alone, paired = culprit["runs"]
    assert (alone["verdict"], len(paired["partners"])) == ("Passed", 2)
    assert f"with {' and '.join(paired['partners'])}, which pass with others" in culprit["message"]
    assert "link down" in culprit["logExcerpt"]
    api.wait_until_clean()


def test_one_nodes_output_fails_it_in_an_image_with_no_c_library(api):
    custom = {
        "image": "gpu-burnin/no-glibc:0.1.0",
        "command": ["busybox", "env", "TEXT=$(BURNIN_NODE)"],
        "pass": [r"^TEXT=\$\(BURNIN_NODE\)$"],
        "fail": ["^BURNIN_NODE=node3$"],
    }
    api.start(nodes=on_cpus("node1", "node3"), tests=[{"name": "env", "custom": custom}])

    api.finish(timeout=PATIENCE)
    assert api.verdicts() == {"node1": PASSED, "node3": "Failed/CheckFailed"}
    assert api.quarantined() == {"node3": "CheckFailed"}
