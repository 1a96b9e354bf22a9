"""The few sorts of panel that our dashboards use, built with Grafana's Foundation SDK."""

import json
from string import ascii_uppercase

from grafana_foundation_sdk.builders import common, dashboard, histogram, prometheus, stat, table, timeseries
from grafana_foundation_sdk.cog.encoder import JSONEncoder
from grafana_foundation_sdk.models import common as style
from grafana_foundation_sdk.models import dashboard as model
from grafana_foundation_sdk.models.prometheus import PromQueryFormat

Panel = stat.Panel | timeseries.Panel | histogram.Panel | table.Panel
Setting = model.DynamicConfigValue

SOURCE = style.DataSourceRef("prometheus", "${datasource}")
COLOURS = {"Passed": "green", "Failed": "red", "Inconclusive": "orange", "Untested": "purple"}
COLOURS |= {"Pending": "blue", "Running": "blue", "Suspended": "yellow"}


def heading(label: str) -> str:
    return label.replace("_", " ").capitalize()


def fixed(colour: str) -> dashboard.FieldColor:
    return dashboard.FieldColor().mode(model.FieldColorModeId.FIXED).fixed_color(colour)


def ask(query: str) -> prometheus.Dataquery:
    return prometheus.Dataquery().datasource(SOURCE).expr(query).instant()


def fill[P: Panel](panel: P, title: str, about: str, *queries: prometheus.Dataquery) -> P:
    panel.title(title).description(about).datasource(SOURCE).span(12).height(8).no_value("–")
    for letter, query in zip(ascii_uppercase, queries, strict=False):
        panel.with_target(query.ref_id(letter))
    return panel


def by_verdict[P: Panel](panel: P) -> P:
    for name, colour in COLOURS.items():
        panel.override_by_name(name, [Setting("color", fixed(colour).build())])
    return panel


def tile(title: str, about: str, query: prometheus.Dataquery) -> stat.Panel:
    panel = fill(stat.Panel(), title, about, query).span(3).height(4).graph_mode(style.BigValueGraphMode.NONE)
    return panel.reduce_options(common.ReduceDataOptions().calcs(["lastNotNull"]))


def number(title: str, about: str, query: str, unit: str = "none", alarm: str = "text") -> stat.Panel:
    """It takes the colour `alarm` from 1 up."""
    steps = dashboard.ThresholdsConfig().steps([model.Threshold(None, "text"), model.Threshold(1, alarm)])
    return tile(title, about, ask(query)).unit(unit).thresholds(steps).text_mode(style.BigValueTextMode.VALUE)


def word(title: str, about: str, query: str, label: str) -> stat.Panel:
    """Shows the value of a label."""
    panel = tile(title, about, ask(query).legend_format("{{" + label + "}}"))
    return by_verdict(panel).color_scheme(fixed("text")).text_mode(style.BigValueTextMode.NAME)


def graph(title: str, about: str, lines: dict[str, str], unit: str = "none") -> timeseries.Panel:
    """`lines` maps legends to queries."""
    queries = [ask(query).range().legend_format(legend) for legend, query in lines.items()]
    panel = by_verdict(fill(timeseries.Panel(), title, about, *queries)).unit(unit).axis_soft_min(0)
    panel.line_interpolation(style.LineInterpolation.STEP_AFTER).show_points(style.VisibilityMode.NEVER)
    panel.tooltip(common.VizTooltipOptions().mode(style.TooltipDisplayMode.MULTI))
    return panel.legend(common.VizLegendOptions().show_legend(True))


def stack(title: str, about: str, lines: dict[str, str]) -> timeseries.Panel:
    stacked = common.StackingConfig().mode(style.StackingMode.NORMAL)
    return graph(title, about, lines).stacking(stacked).fill_opacity(60)


def spread(title: str, about: str, query: str) -> histogram.Panel:
    panel = fill(histogram.Panel(), title, about, ask(query)).combine(True).color_scheme(fixed("blue"))
    return panel.fill_opacity(80).legend(common.VizLegendOptions().show_legend(False))


def listing(title: str, about: str, labels: str, columns: dict[str, str], **units: str) -> table.Panel:
    """`columns` maps names to queries, and `units` names to units. A column named "" only selects rows."""
    queries = [ask(query).format(PromQueryFormat.TABLE) for query in columns.values()]
    panel = fill(table.Panel(), title, about, *queries).filterable(True).color_scheme(fixed("text"))
    # Grafana numbers the value columns only where there are several.
    fields = ["Value"] if len(columns) == 1 else [f"Value #{letter}" for letter in ascii_uppercase]
    names = {label: heading(label) for label in labels.split(", ")} | dict(zip(fields, columns, strict=False))
    layout = {
        "excludeByName": {"Time": True} | {key: True for key, name in names.items() if not name},
        "indexByName": {key: place for place, key in enumerate(names)},
        "renameByName": {key: name for key, name in names.items() if name},
    }
    for step, options in (("merge", {}), ("organize", layout)):
        panel.with_transformation(model.DataTransformerConfig(step, options=options))
    for name, unit in units.items():
        panel.override_by_name(heading(name), [Setting("unit", unit)])
    for label in names:
        if label in ("node", "campaign"):
            carried = "${datasource:queryparam}&${__url_time_range}"
            url = f"/d/gpu-burnin-{label}?var-{label}=${{__value.text}}&{carried}"
            panel.override_by_name(names[label], [Setting("links", [{"title": f"Open {label}", "url": url}])])
        if label in ("verdict", "phase"):
            colours = model.ValueMap({name: model.ValueMappingResult(color=c) for name, c in COLOURS.items()})
            cells = Setting("custom.cellOptions", style.TableColorTextCellOptions())
            panel.override_by_name(names[label], [Setting("mappings", [colours]), cells])
    return panel


def page(name: str, choices: dict[str, str], panels: list[Panel]) -> str:
    """The dashboard's JSON. `choices` maps its variables to the series whose label they are."""
    board = dashboard.Dashboard(f"GPU burn-in: {name}").uid(f"gpu-burnin-{name}").tags(["gpu-burnin"])
    others = dashboard.DashboardLink("").type(model.DashboardLinkType.DASHBOARDS).tags(["gpu-burnin"])
    board.refresh("1m").time("now-24h", "now").link(others.include_vars(True).keep_time(True))
    board.with_variable(dashboard.DatasourceVariable("datasource").label("Data source").type("prometheus"))
    for label, series in choices.items():
        choice = dashboard.QueryVariable(label).label(heading(label)).datasource(SOURCE)
        choice.query(f"label_values({series}, {label})").sort(model.VariableSort.ALPHABETICAL_ASC)
        board.with_variable(choice.refresh(model.VariableRefresh.ON_TIME_RANGE_CHANGED))
    for place, panel in enumerate(panels, 1):
        board.with_panel(panel.id(place))
    whole = json.loads(JSONEncoder().encode(board.build()))
    # The SDK always sets it, which hides the links in a menu.
    del whole["links"][0]["placement"]
    # A line for each panel keeps the files short and their changes readable.
    lines = ",\n".join(f"    {json.dumps(panel)}" for panel in whole.pop("panels"))
    return json.dumps(whole, indent=2).removesuffix("\n}") + f',\n  "panels": [\n{lines}\n  ]\n}}\n'
