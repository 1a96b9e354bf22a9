"""The HTML report in Chromium, on a screen, on a phone and in print."""

import copy
import random
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.api import CAMPAIGNS, RESULTS
from support.browser import Browser
from support.hall import AWKWARD, LADDER, PAIRS, REPLAY, SDC, Hall, identity

A4_WIDTH = 695


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    browser = Browser(tmp_path_factory.mktemp("chromium"))
    yield browser
    browser.close()


def open_report(browser, cli):
    """Checks what holds at any size, and returns the number of printed pages."""
    path = cli.folder / "report.html"
    cli.text("report", "burn", "-f", path, code=1)
    browser.open(path)
    assert (browser.requests(), browser.complaints()) == ([path.as_uri()], [])
    assert browser.each("script, #injected") == []
    assert all(browser.each("a", "document.getElementById(e.hash.slice(1)) !== null"))
    assert not re.search(r"\b(nan|inf)\b", path.read_text())
    for width, media in ((390, "screen"), (1100, "screen"), (A4_WIDTH, "print")):
        browser.resize(width, media)
        assert browser.value("document.documentElement.scrollWidth") <= width
        if width > 390:
            assert not any(browser.each(".scroll", "e.scrollWidth > e.clientWidth + 1"))
    return len(re.findall(rb"/Type /Page\b", browser.pdf()))


def run_four_nodes(api, fleet, message):
    hall = Hall(api, fleet)
    hall.add("gpu-1", "gpu-2", rack="r1")
    hall.add("gpu-3", "gpu-4", rack="r2")
    hall.corrupt = {"gpu-3": message}
    api.start(tests=[SDC, LADDER, PAIRS])
    api.finish()
    return hall


def clone(result, name, noise, slow):
    """A stored result as another node's, with other serials and figures."""
    status = copy.deepcopy(result["status"])
    status["devices"] = [identity(name, int(device["name"][3:])) for device in status["devices"]]
    for finding in status.get("findings", []):
        finding["details"]["uuid"] = identity(name, 3)["uuid"]
    for entry in status["measurements"]:
        entry["value"] *= noise.gauss(0.85 if slow and entry["name"].startswith("gflops") else 1, 0.004)
    for pairs in status.get("pairs", []):
        partners = (f"gpu-{int(name[4:]) ^ bit:04}" for bit in (1, 16, 64, 512))
        pairs["values"] = {partner: noise.gauss(300 if slow else 372, 2) for partner in partners}
    spec = result["spec"] | {"node": name, "nodeUID": name}
    return {
        "apiVersion": result["apiVersion"],
        "kind": result["kind"],
        "metadata": {"name": name},
        "spec": spec,
    }, status


def grow_to_1024(api, hall):
    """Playing 1,024 kubelets would take minutes, so the operator's own results are copied."""
    stored = {result["spec"]["node"]: result for result in api.items(RESULTS)}

    def add(number):
        name = f"gpu-{number:04}"
        hall.add(name, rack=f"r{number // 16 + 1}")
        source = stored["gpu-3" if number % 300 == 77 else "gpu-1"]
        manifest, status = clone(source, name, random.Random(number), slow=number == 500)
        api.request("PUT", f"{RESULTS}/{name}/status", api.create(RESULTS, manifest) | {"status": status})

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add, range(1020)))
    api.patch(f"{CAMPAIGNS}/burn/status", {"status": {"summary": {"total": 1024}}})


def test_the_page_reads_well_at_4_and_at_1024_nodes(api, fleet, start_operator, cli, browser):
    operator = start_operator().wait_until_working()
    hall = run_four_nodes(api, fleet, AWKWARD)
    assert open_report(browser, cli) <= 5
    assert browser.each(".verdict > *") == ["Failed", "3 of 4 nodes passed, 1 failed"]
    assert browser.each(".rack", "[...e.querySelectorAll('b')].map(b => b.textContent)") == [
        ["r1", "gpu-1", "gpu-2"],
        ["r2", "gpu-3", "gpu-4"],
    ]
    [evidence] = browser.each("#evidence-gpu-3")
    for part in (hall.serial("gpu-3"), REPLAY, "row 5120", "eccCorrected", '<b id="injected">&amp;</b>'):
        assert part in evidence
    assert browser.each("#scaling text.strong") == ["1", "2", "3", "nodes"]
    assert len(browser.each("#pairs text[class^=on]")) == 3 * 2

    operator.kill()
    grow_to_1024(api, hall)
    assert open_report(browser, cli) <= 45
    assert browser.each(".verdict span") == ["1,019 of 1,024 nodes passed, 5 failed"]
    assert [
        len(browser.each(part)) for part in (".rack", ".rack .cell", ".rack .cell.Failed", "article")
    ] == [64, 1024, 5, 5]
    assert browser.each("#measurements .outlier")[0].startswith("gpu-0500 (8 devices, up to -1")
    assert all("gpu-0500" in pair for pair in browser.each("#pairs td:first-child"))
    browser.resize(1100)
    assert browser.each("#map", "e.offsetHeight")[0] < 800
