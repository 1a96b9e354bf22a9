import os
from pathlib import Path

import pytest

from support.common import ROOT

CRD_NAME = "mpijobs.kubeflow.org"


def program():
    path = Path(os.environ.get("MPI_OPERATOR_BIN") or ROOT / ".tools/bin/mpi-operator")
    if not path.exists():
        pytest.skip("the MPI Operator is not installed, and MPI_OPERATOR_BIN names no binary")
    return str(path)


def crd():
    for path in (ROOT / ".tools/share/mpijob-crd.yaml", ROOT.parent / "shared/mpijob/crd.yaml"):
        if path.exists():
            return path
    pytest.skip("the MPIJob CRD is neither installed nor in ../shared")
