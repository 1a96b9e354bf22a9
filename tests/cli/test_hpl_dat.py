import pytest

from support.burnin import answer, call, refusal, samples, text_of

H100S = ("hpl-dat", "--gpus", 8, "--gpu-memory", "81559Mi")


@pytest.mark.parametrize("memory", ["81559Mi", "81559MiB", "81559 MiB", "80Gi", "79.65gib", 81559 << 20])
def test_eight_h100s_get_the_published_size(memory):
    size = answer("hpl-dat", "--nodes", 1, "--gpus", 8, "--gpu-memory", memory)
    assert size == {"n": 264192, "nb": 1024, "p": 4, "q": 2}


def test_the_file_holds_the_same_size():
    values = [line.split()[0] for line in text_of(*H100S, "--nodes", 4).splitlines()]
    assert len(values) == 31
    assert [values[line - 1] for line in (6, 8, 11, 12)] == ["528384", "1024", "8", "4"]


@pytest.mark.parametrize(
    ("model", "published"),
    [("a100-40", 190464), ("a100-80", 264192), ("H100", 264192), ("h200", 366735), ("b200", 376832)],
)
def test_each_preset_is_just_below_its_published_size(model, published):
    assert 0.95 * published <= answer("hpl-dat", "--gpus", 8, "--gpu-model", model)["n"] <= published


def test_sizes_stay_below_those_of_deepops_on_grids_at_least_as_square():
    for file, known in samples("hpl-dat").items():
        nodes, system, *rest = file.stem.split("-")
        # These are for HPL-AI, whose matrix is not of doubles.
        if "ai" in rest:
            continue
        gpus, memory = (16, "32Gi") if system == "dgx2" else (8, rest[0] + "i")
        size = answer("hpl-dat", "--nodes", nodes[:-1], "--gpus", gpus, "--gpu-memory", memory)
        assert size["n"] <= min(known["n"]), file
        (p,), (q,) = known["p"], known["q"]
        assert size["p"] * size["q"] == p * q, file
        assert 0 <= size["p"] - size["q"] <= abs(p - q), file


def test_the_users_choices_are_kept():
    size = answer(*H100S, "--memory-fraction", "50%", "--nb", 288, "--grid", "2x4")
    assert size == {"n": int((81559 * 2**20 / 2) ** 0.5) // 288 * 288, "nb": 288, "p": 2, "q": 4}
    assert answer("hpl-dat", "--gpus", 6, "--n", 5000) == {"n": 5000, "nb": 1024, "p": 3, "q": 2}


def test_a_chosen_size_that_may_not_fit_gets_a_note():
    code, output, errors = call(*H100S, "--n", 288000)
    assert code == 0
    assert "288000" in output
    assert "note: N 288000 may not fit" in errors


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("hpl-dat", "--gpus", 8), "give --gpu-memory"),
        (("hpl-dat", "--gpus", 8, "--gpu-memory", 81559), "add a unit"),
        (("hpl-dat", "--gpus", 8, "--gpu-memory", "lots"), "not a size"),
        (("hpl-dat", "--gpus", 8, "--gpu-model", "t4"), "none of a100-40"),
        ((*H100S, "--nodes", 0), "from 1 to 100000"),
        ((*H100S, "--nodes", 2**32 + 1), "from 1 to 100000"),
        ((*H100S, "--memory-fraction", 80), "at most 1"),
        ((*H100S, "--memory-fraction", "nan"), "at most 1"),
        ((*H100S, "--grid", "3x2"), "the job's 8 ranks"),
        ((*H100S, "--grid", "8"), "not a grid"),
        ((*H100S, "--nb", 300000), "no block of size 300000"),
    ],
)
def test_a_mistake_is_named(arguments, cause):
    assert cause in refusal(*arguments)
