import pytest

from support.burnin import answer, refusal, text_of


@pytest.mark.parametrize(
    "arguments",
    [
        ["0-11,48-59"],
        ["48-59", "0-5", "3-11"],
        ["0xfff000000000fff"],
        ["0XFFF", "48-59"],
        ["0x0fff0000,00000fff"],
        ["0xfff,0xfff000000000000"],
        [" 0-11, 48-59\r\n"],
        ["0-10:2", "1-11:2", "48-59"],
    ],
)
def test_lists_and_masks_are_joined(arguments):
    assert answer("cpus", *arguments) == {
        "list": "0-11,48-59",
        "mask": "0xfff000000000fff",
        "bits": f"{0xFFF000000000FFF:b}",
        "count": 24,
    }


def test_the_first_near_core_drives_the_gpu():
    split = answer("cpus", "0xfff000000000fff", "--near", "6-11,54-59")
    assert (split["driver"], split["rest"]) == (6, "0-5,7-11,48-59")
    assert split["ompPlaces"].startswith("{6},{0},{1},")


def test_people_get_the_same_facts():
    lines = text_of("cpus", "--near", "2-3", "0", "2").splitlines()
    assert dict(line.rsplit(maxsplit=1) for line in lines) == {
        "list": "0,2",
        "mask": "0x5",
        "bits": "101",
        "count": "2",
        "main CPU": "2",
        "other CPUs": "0",
        "OMP_PLACES": "{2},{0}",
    }


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["7-3"], "'7-3' runs backwards"),
        (["ff"], "put 0x before"),
        (["00000000,00000003"], "put 0x before"),
        (["0xfg"], "not a hexadecimal mask"),
        (["0-99999999999999999999"], "limit of 8191"),
        (["0x1" + "0" * 2048], "limit of 8191"),
        (["0-13:14-27"], "not a number or a range"),
        (["\x1b[2J"], r"'\x1b[2J'"),
        (["1," * 40000], "limit of 64 KiB"),
        ([""], "empty"),
        (["0-3", "--near", "8"], "none of the CPUs 0-3 is in --near 8"),
    ],
)
def test_a_mistake_is_named(arguments, cause):
    assert cause in refusal("cpus", *arguments)
