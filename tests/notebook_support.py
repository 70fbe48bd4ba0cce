"""Runs notebooks without a browser."""

from importlib import import_module
from types import SimpleNamespace


def run(name, **controls):
    """Executes every cell. Returns the notebook's variables, and as `page` its HTML."""
    chosen = {control: SimpleNamespace(value=value) for control, value in controls.items()}
    module = import_module(f"onrecord.notebooks.{name}") if isinstance(name, str) else name
    outputs, variables = module.app.run(defs=chosen or None)
    return SimpleNamespace(**variables, page="".join(output.text for output in outputs if output is not None))


def plotted(chart, *columns):
    """The rows that reach the browser, from a chart that is valid Vega-Lite."""
    (rows,) = chart.to_dict()["datasets"].values()
    return sorted(tuple(row[column] for column in columns) for row in rows)


def search(words, project=None, kinds=(), statuses=()):
    return run("search", words=words, project=project, kinds=list(kinds), statuses=list(statuses))
