"""`burnin images`, against what Helm makes of the same values."""

import json
import re

import pytest

from support.api import SDC, campaign_manifest, hpl
from support.burnin import answer, call, refusal, text_of
from support.common import CHART, run

PINNED = {"hpl": {"digest": "sha256:" + "a" * 64}, "worker": {"registry": "other.example.com", "tag": "7"}}


def rendered(*flags):
    deployment = run("helm", "template", "gpu-burnin", CHART, "-s", "templates/deployment.yaml", *flags)
    return sorted(re.findall(r'image(?:=|: ")([^"\s]+)', deployment))


@pytest.mark.parametrize("values", [{}, {"registry": "registry.example.com/team/", "images": PINNED}])
def test_the_list_is_what_the_chart_uses(values, tmp_path):
    file = tmp_path / "values.yaml"
    file.write_text(json.dumps(values))
    pairs = [
        line.split()
        for line in text_of("images", "-f", file, "--mirror", "mirror.example.com:5000/x/").splitlines()
    ]
    assert sorted(source for source, _ in pairs) == rendered("-f", file)
    assert sorted(copy for _, copy in pairs) == rendered(
        "-f", file, "--set=global.imageRegistry=mirror.example.com:5000/x"
    )


def test_a_campaign_narrows_the_list_and_adds_its_own():
    def needs(**spec):
        return [
            image["value"] or image["image"]
            for image in answer("images", "-", stdin=json.dumps(campaign_manifest(**spec)))["images"]
        ]

    assert needs(tests=[SDC, hpl(2)]) == ["operator", "worker", "workerCuda", "hpl"]
    assert needs(tests=[SDC, hpl(2)], nodes={"names": ["a"], "resource": "none"}) == [
        "operator",
        "worker",
        "hplCpu",
    ]
    own = campaign_manifest(tests=[hpl(1, image="example.com/our/hpl:1")])
    _, output, errors = call(
        "images", "-", "--registry=a.example", "--mirror=b.example", stdin=json.dumps(own)
    )
    assert output.startswith("a.example/gpu-burnin/operator:")
    assert output.endswith("example.com/our/hpl:1 b.example/our/hpl:1\n")
    assert "the campaign names example.com/our/hpl:1 itself" in errors


def test_mistakes_are_named():
    assert "no https://" in refusal("images", "--mirror", "https://example.com")
    assert "the tag of images.hpl must be text" in refusal(
        "images", "-f", "-", stdin="images: {hpl: {tag: 25.10}}"
    )
    assert "not the name of an image" in refusal("images", "-f", "-", stdin="images: {hpl: {tag: 'a b'}}")
    assert "not a file of Helm values" in refusal("images", "-f", "-", stdin=json.dumps(campaign_manifest()))
