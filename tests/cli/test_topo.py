import csv
import os
from collections import defaultdict
from pathlib import Path
from statistics import mean, median

import pytest

from support.burnin import SAMPLES, answer, refusal, samples, text_of

MATRIX = """\
\tGPU0\tGPU1\tGPU2\tGPU3\tNIC0\tNIC1\tCPU Affinity\tNUMA Affinity\tGPU NUMA ID
GPU0\t X \tNV2\tSYS\tSYS\tPXB\tSYS\t0-3,8-11\t0\t\tN/A
GPU1\tNV2\t X \tSYS\tSYS\tPHB\tSYS\t0-3,8-11\t0\t\tN/A
GPU2\tSYS\tSYS\t X \tNV4\tSYS\tPIX\t4-7,12-15\t1\t\tN/A
GPU3\tSYS\tSYS\tNV4\t X \tSYS\tPIX\t4-7,12-15\t1\t\tN/A
NIC0\tPXB\tPHB\tSYS\tSYS\t X \tSYS
NIC1\tSYS\tSYS\tPIX\tPIX\tSYS\t X

NIC Legend:

  NIC0: mlx5_2
  NIC1: mlx5_bond_0
"""
OLD_MATRIX = "GPU0 GPU1 CPU Affinity\nGPU0 X SYS 0-3,8-11\nGPU1 SYS X 4-7,12-15"


def topo(*flags, text=MATRIX):
    return answer("topo", "-", *flags, stdin=text)


def test_every_pair_is_listed_once():
    node = topo()
    assert (node["gpus"], node["nics"], len(node["links"])) == (4, 2, 15)
    assert [node["links"][pair] for pair in ("GPU2-GPU3", "GPU1-NIC0", "NIC0-NIC1")] == ["NV4", "PHB", "SYS"]
    assert node["cpuAffinity"] == ["0-3,8-11"] * 2 + ["4-7,12-15"] * 2
    assert "picked" not in node


def test_a_rank_gets_what_is_near_its_gpu_within_the_cpuset():
    assert topo("--cpuset", "0-3,5-6,14")["ranks"][3] == {
        "gpu": 3,
        "cpus": "6,14",
        "driver": 6,
        "ompPlaces": "{6},{14}",
        "near": True,
        "shared": False,
        "memoryNode": 1,
        "nic": "NIC1",
        "nicName": "mlx5_bond_0",
    }


def test_people_see_the_matrix_the_pick_and_the_plan():
    lines = [" ".join(line.split()) for line in text_of("topo", "-", "--pick", 2, stdin=MATRIX).splitlines()]
    assert lines[1] == "GPU0 X NV2 SYS SYS PXB SYS 0-3,8-11 0"
    assert lines[-5:] == [
        "Picked GPUs 2,3, with a link cost of 96",
        "",
        "RANK GPU CPUS MAIN CPU NUMA NODE NIC",
        "0 2 4-5,12-13 4 1 mlx5_bond_0 (PIX)",
        "1 3 6-7,14-15 6 1 mlx5_bond_0 (PIX)",
    ]


@pytest.mark.parametrize(
    ("flags", "picked"),
    [
        (("--pick", 2, "--policy", "pack"), [2, 3]),
        (("--pick", 2, "--policy", "spread"), [0, 2]),
        (("--pick", 2, "--available", "0-2"), [0, 1]),
        (("--pick", 1, "--available", "3,1"), [1]),
    ],
)
def test_only_picked_gpus_get_ranks(flags, picked):
    node = topo(*flags)
    assert node["picked"] == [rank["gpu"] for rank in node["ranks"]] == picked


SAVED = {
    "utf-16": MATRIX.replace("\n", "\r\n").encode("utf-16"),
    "trimmed, with a byte order mark": MATRIX.strip().encode("utf-8-sig"),
    "underlined": MATRIX.replace("GPU0", "\x1b[4mGPU0", 1).replace(" ID", " ID\x1b[0m"),
    "underlined and pasted": MATRIX.replace("GPU0", "^[[4mGPU0", 1).replace(" ID", " ID^[[0m").expandtabs(),
    "with times": "".join(
        f"2026-01-05T10:00:0{i % 10}Z {line}\n" for i, line in enumerate(MATRIX.split("\n"))
    ),
    "with a remark": MATRIX.replace("N/A\nGPU2", "N/A  <-- only NV2?\nGPU2"),
    "after another table": "\tGPU0\tGPU1\nGPU0\tX\tOK\nGPU1\tOK\tX\n" + MATRIX,
    "twice": MATRIX * 2,
}


@pytest.mark.parametrize("form", SAVED)
def test_a_saved_file_gives_the_clean_result(form):
    assert topo(text=SAVED[form]) == topo()


def test_the_last_line_end_and_the_affinity_columns_are_optional():
    assert topo(text=OLD_MATRIX)["cpuAffinity"] == ["0-3,8-11", "4-7,12-15"]
    bare = topo(text="GPU0 GPU1\nGPU0 X NV4\nGPU1 NV4 X\n")
    assert (bare["links"], bare["cpuAffinity"]) == ({"GPU0-GPU1": "NV4"}, [None, None])


BROKEN = {
    "no matrix": "",
    "line 6: the matrix is cut off: it has no row for NIC1": MATRIX[: MATRIX.index("\nNIC1")],
    "line 4: the row for GPU2 is cut off or wrapped": MATRIX[: MATRIX.index("NV4")],
    "line 3: the CPUs of GPU1 may be cut off": OLD_MATRIX.removesuffix(",12-15"),
    "GPU1 to GPU0 is 'NV2', but NV1 the other way": MATRIX.replace("NV2", "NV1", 1),
    "GPU0 to GPU1 is 'OK', which is no known link": MATRIX.replace("NV2", "OK"),
    "CPU Affinity of GPU2: '7-4' runs backwards": MATRIX.replace("4-7", "7-4"),
    "more cells than the header": MATRIX.replace("\tNIC1", "", 1),
    "the column GPU2 is repeated or out of order": MATRIX.replace("\tGPU1", "", 1),
    "line 13: this matrix differs": MATRIX + MATRIX.replace("NV4", "NV3"),
    "a second matrix begins": "".join(line * 2 for line in MATRIX.splitlines(keepends=True)),
    "limit of 256": " ".join(f"GPU{i}" for i in range(257)) + " CPU Affinity\n",
    "limit of 128": MATRIX * 129,
    "limit of 16 MiB": " " * (17 << 20),
}


@pytest.mark.parametrize("cause", BROKEN)
def test_a_broken_file_is_refused_with_its_cause(cause):
    assert cause in refusal("topo", "-", stdin=BROKEN[cause])


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (("--pick", 5), "cannot pick 5 of 4"),
        (("--pick", 0), "not a whole number from 1"),
        (("--pick", 1, "--available", "2,4"), "there is no GPU4"),
        (("--pick", 1, "--policy", "best"), "neither pack nor spread"),
        (("--policy", "pack"), "requires --pick"),
        (("--cpuset", "0x0"), "--cpuset has no CPU"),
    ],
)
def test_a_wrong_option_is_named(flags, cause):
    assert cause in refusal("topo", "-", *flags, stdin=MATRIX)


def test_without_a_file_nvidia_smi_is_asked_and_the_plan_keeps_to_this_process(tmp_path):
    env = {"PATH": str(tmp_path), "BURNIN_SYSFS": str(tmp_path)}
    assert "nvidia-smi is not on PATH" in refusal("topo", env=env)

    program = tmp_path / "nvidia-smi"
    program.write_text("#!/bin/sh\necho 'Driver/library version mismatch'; exit 18\n")
    program.chmod(0o755)
    assert "exited with code 18\nerror: Driver/library version mismatch" in refusal("topo", env=env)

    program.write_text(f"#!/bin/sh\n[ \"$*\" = 'topo -m' ] && printf %s '{MATRIX}'\n")
    cpu = min(os.sched_getaffinity(0))
    assert answer("topo", env=env, preexec_fn=lambda: os.sched_setaffinity(0, {cpu})) == topo("--cpuset", cpu)


INTERLEAVED = "GPU0 GPU1 CPU Affinity NUMA Affinity\nGPU0 X SYS 0,2,4,6,8,10 0\nGPU1 SYS X 1,3,5,7,9,11 1\n"


def test_a_cut_list_in_a_file_is_continued_through_the_cpuset_and_always_noted() -> None:
    node = topo("--cpuset", "0-15", text=INTERLEAVED)
    assert [rank["cpus"] for rank in node["ranks"]] == ["0,2,4,6,8,10,12,14", "1,3,5,7,9,11,13,15"]
    assert "may have cut" in node["notes"][0]
    assert "with --cpuset" in text_of("topo", "-", stdin=INTERLEAVED)
    assert "notes" not in topo(text=INTERLEAVED.replace(",10", ",10,12").replace(",11", ",11,13"))


def test_on_a_node_the_whole_lists_come_from_sysfs(tmp_path: Path) -> None:
    (tmp_path / "nvidia-smi").write_text(f"#!/bin/sh\nprintf %s '{INTERLEAVED}'\n")
    (tmp_path / "nvidia-smi").chmod(0o755)
    lists = ["0,2,4,6,8,10,13", "1,3,5,7,9,11-12"]
    for number, cpus in enumerate(lists):
        (tmp_path / f"devices/system/node/node{number}").mkdir(parents=True)
        (tmp_path / f"devices/system/node/node{number}/cpulist").write_text(cpus + "\n")

    node = answer("topo", "--cpuset", "0-13", env={"PATH": str(tmp_path), "BURNIN_SYSFS": str(tmp_path)})

    assert [rank["cpus"] for rank in node["ranks"]] == lists
    assert "notes" not in node


def test_real_matrices_give_their_expected_answers():
    for file, expected in samples("topo").items():
        node = answer("topo", file)
        node["cpuAffinity"] = node["cpuAffinity"][0]
        for field, value in expected.items():
            found = {key: node[field].get(key) for key in value} if isinstance(value, dict) else node[field]
            assert found == value, (file, field)


def test_pack_beats_the_median_set_in_hadoops_measurements():
    (file,) = samples("gpu-placement")
    speeds = defaultdict(dict)
    for model, batch, gpus, speed in csv.reader(
        row for row in file.read_text().splitlines() if row[0] != "#"
    ):
        speeds[model, batch, gpus.count("_") + 1][gpus] = float(speed)
    mesh = SAMPLES / "topo/v100-8gpu-cube-mesh.txt"

    def ratios(policy):
        picks = {k: answer("topo", mesh, "--pick", k, "--policy", policy)["picked"] for k in range(2, 8)}
        cases = [(sets["_".join(map(str, picks[k]))], sets.values()) for (*_, k), sets in speeds.items()]
        means = [mean(speed / yardstick(all_) for speed, all_ in cases) for yardstick in (median, max)]
        print(f"{policy}, {len(cases)} cases: {means[0]:.1%} of the median set, {means[1]:.1%} of the best")
        return means

    of_median, of_best = ratios("pack")
    assert of_median >= 1.10
    assert of_best >= 0.94
    assert ratios("spread")[0] < 1
