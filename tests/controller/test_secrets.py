"""What a test prints, or a spec holds, reaches no more readers than it must."""

import json

from support.api import CAMPAIGNS, EVENTS, NODES, RECORDS, RESULTS
from support.common import eventually
from support.fleet import reports, stuck

FROM_SPEC = "correct-horse-battery"
LABELLED = "s3cr3t-of-the-hub"
ENV = [{"name": "DB_PASSWORD", "value": FROM_SPEC}, {"name": "MODEL", "value": "llama-70b"}]
LINE = f"llama-70b broke: HF_TOKEN={LABELLED} while logging in with {FROM_SPEC}"


def test_secrets_are_stored_nowhere_and_nodes_get_no_words_of_a_tool(api, fleet, operator, cli):
    fleet.add("fails", "warns", "stuck")
    finding = {"device": "gpu0", "reason": "CheckFailed", "message": LINE, "details": {"line": LINE}}
    fleet.on(
        fails=reports(
            "Failed", "CheckFailed", message=LINE, log=LINE, findings=[finding], parameters={"a": LINE}
        ),
        warns=reports("Passed", "Passed", findings=[finding | {"severity": "Warn"}]),
        stuck=stuck("ErrImagePull", LINE),
    )
    api.start(pod={"env": ENV})
    eventually(lambda: api.waiting("stuck"))
    meanwhile = json.dumps(api.results())
    status = api.finish()
    eventually(lambda: "Failed" in api.events("burn"))

    records = api.items(RECORDS)
    for record in records:
        record["status"].get("quarantine", {}).pop("retestSpec", None)
    public = json.dumps([api.items(NODES), api.items(EVENTS)]) + operator.log()
    stored = json.dumps([api.items(RESULTS), records, status]) + meanwhile + public
    assert LABELLED not in stored
    assert FROM_SPEC not in stored
    assert "broke" not in public
    assert api.results()["fails"]["message"] == (
        "test sdc: llama-70b broke: HF_TOKEN=[hidden] while logging in with [hidden]"
    )
    assert "broke: HF_TOKEN=[hidden]" in cli.text("status")
    assert api.quarantined() == {"fails": "CheckFailed"}


def test_a_refusal_that_quotes_a_secret_is_hidden_too(api, fleet, operator):
    fleet.add("a")
    api.start(pod={"env": ENV, "volumeMounts": [{"name": FROM_SPEC, "mountPath": "/a"}]})
    api.finish()

    assert 'Not found: "[hidden]"' in api.results()["a"]["message"]
    assert FROM_SPEC not in json.dumps([api.items(RESULTS), api.get(f"{CAMPAIGNS}/burn")["status"]])
    assert FROM_SPEC not in operator.log()
