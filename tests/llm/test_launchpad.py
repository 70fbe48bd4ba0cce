"""A model is run from Dagster's launchpad, against the mock, and what it cost reaches the UI and the cost chart."""

import pytest
from notebook_support import plotted, run
from support import conversation, onrecord, write_export

from onrecord.knowledge import ledger
from onrecord.pipelines.definitions import defs


def launch(**config):
    """Returns the figures that the UI shows for `candidates`."""
    run_config = {"resources": {"run": {"config": {"extractor": "gemini", **config}}}}
    result = defs.resolve_job_def("onrecord_run").execute_in_process(run_config)
    return {key: value.value for key, value in result.asset_materializations_for_node("candidates")[0].metadata.items()}


@pytest.fixture
def paths(configure):
    return [str(write_export("in", conversation("Decision: Receipts go out by post.", "Noted.")))]


def test_what_a_launch_with_a_model_cost_shows_in_dagster_and_in_the_cost_chart(server, paths, home):
    shown = launch(paths=paths)
    spent, requests = ledger.total(home), len(server.calls)
    assert len(server.texts()) == 1
    assert 0 < shown["cost of this run (USD)"] <= round(spent, 4)
    [record] = onrecord("export", "records").rows
    assert (record["extractor"], record["statement"].rstrip(".")) == ("gemini", "Receipts go out by post")

    quality = run("quality")
    [(model, total)] = plotted(quality.cost, "model", "total")[-1:]
    assert (model, total) == (record["model"], pytest.approx(spent))
    assert quality.by_model["Requests"].to_list() == [requests]
    assert ledger.dollars(spent) in quality.page


@pytest.mark.slow
def test_a_launch_keeps_its_budget_and_pays_once(server, paths, home):
    launch(budget=0.0, paths=paths)
    assert (server.calls, ledger.total(home)) == ([], 0)
    assert launch(budget=1.0)["cost of this run (USD)"] > 0  # with no sources, it reads what is stored
    requests = len(server.calls)
    assert launch()["cost of this run (USD)"] == 0
    assert len(server.calls) == requests
