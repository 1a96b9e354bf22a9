from support.api import SDC, campaign_manifest

CPUS = {"selector": {"matchLabels": {"hall": "b"}}, "resource": "none"}
TWO_TESTS = [SDC, SDC | {"name": "again"}]


def on_cpus(**spec):
    return campaign_manifest(**{"nodes": CPUS} | spec)


def verdicts(outcome):
    """Of the machine and then each test, such as "Failed/DataCorruption"."""
    return [f"{entry['verdict']}/{entry['reason']}" for entry in [outcome, *outcome["tests"]]]


def flag(call, name):
    return call["arguments"][call["arguments"].index(name) + 1]
