import os
import shutil
import socket
import subprocess
import time
from contextlib import chdir
from pathlib import Path

import archive
import dagster as dg
import httpx2
import pytest
import yaml
from support import COMMAND, commit, contents, onrecord

from onrecord.knowledge.settings.nightly import NightlySettings
from onrecord.knowledge.store.working import open_store
from onrecord.pipelines.dagster import automation, ui
from onrecord.pipelines.definitions import defs


@pytest.fixture
def configure(home):
    def write(*lines):
        home.create()
        home.settings_file.write_text("\n".join(['sources = ["../in"]', *lines]), encoding="utf-8")

    write()
    archive.write(archive.APRIL)
    settle()
    return write


@pytest.fixture
def instance(home, configure):
    home.dagster.mkdir()
    shutil.copy(Path(__file__).parents[2] / "dagster.yaml", home.dagster)
    with dg.DagsterInstance.from_config(str(home.dagster)) as instance:
        yield instance


def settle():
    for path in Path("in").rglob("*.json"):
        if time.time() - path.stat().st_mtime < 600:
            os.utime(path, (time.time() - 3600,) * 2)


def execute(instance, job="onrecord_run", **options):
    return defs.resolve_job_def(job).execute_in_process(instance=instance, **options)


def shown(result, asset):
    return {key: value.value for key, value in result.asset_materializations_for_node(asset)[0].metadata.items()}


def requests(instance):
    return automation.new_input.evaluate_tick(dg.build_sensor_context(instance=instance, definitions=defs)).run_requests


def test_assets_show_counts_cost_and_a_page_and_forget_takes_the_page_back(home, instance):
    result = execute(instance)
    assert (shown(result, "turns")["conversations"], shown(result, "records")["superseded"]) == (4, 1)
    assert shown(result, "candidates")["cost of this run (USD)"] == 0
    assert "from SQLite to Postgres" in shown(result, "pages")["preview"]
    assert [check.passed for check in result.get_asset_check_evaluations()] == [True] * 5
    assert (home.path / "pages/shop/CURRENT.md").exists()

    def stored():
        return b"".join(contents(home.dagster).values())

    assert b"Norway" in stored()
    assert archive.PASSWORD.encode() not in stored()
    onrecord("forget", "--conversation", "shop-2", "--yes")
    assert b"Norway" not in stored()
    assert instance.get_latest_materialization_event(dg.AssetKey("pages")).asset_materialization.metadata["projects"]


def test_a_failed_check_shows_in_dagster_and_no_asset_gets_round_it(home, instance):
    execute(instance)
    with open_store(home) as store, store.transaction():
        store.execute("UPDATE turns SET text = replace(text, 'Norway', 'Sweden')")
    published = contents(home.snapshots)
    result = execute(instance, raise_on_error=False)
    assert [check.check_name for check in result.get_asset_check_evaluations() if not check.passed] == ["quotes"]
    for asset in ("snapshot", "pages"):
        assert not execute(instance, asset_selection=[dg.AssetKey(asset)], raise_on_error=False).success
    assert contents(home.snapshots) == published
    assert b"Sweden" not in b"".join(contents(home.dagster).values())


def test_the_sensor_waits_for_a_download_and_notices_commits(home, instance):
    assert len(requests(instance)) == 1
    onrecord("run", "--out", "pages")
    assert requests(instance) == []

    export = Path("in/shop/conversations.json").read_bytes()
    Path("in/may.json.crdownload").write_bytes(export[:100])
    os.utime("in/may.json.crdownload", (0, 0))  # stalled
    assert requests(instance) == []
    Path("in/may.json.crdownload").unlink()
    Path("in/may.json").write_bytes(export.replace(b"shop-", b"may-"))
    assert requests(instance) == []
    assert shown(execute(instance), "turns")["conversations"] == 4
    settle()
    [request] = requests(instance)
    assert (request.run_config, request.run_key) == ({}, requests(instance)[0].run_key)
    with open_store(home):
        assert requests(instance) == []
    assert shown(execute(instance), "turns")["conversations"] == 7
    assert not (home.path / "pages").exists()  # they go where they went last

    commit("in/site", "Start")
    execute(instance)
    assert requests(instance) == []
    commit("in/site", "Go on")
    assert len(requests(instance)) == 1


def test_spending_is_off_until_the_settings_turn_it_on(configure, monkeypatch):
    monkeypatch.setenv("GEMINI_API_KEY", "set, and not enough")
    nightly, weekly = automation.schedules(NightlySettings(at="4:05", weekly_on="sunday"))
    assert (nightly.cron_schedule, weekly.cron_schedule) == ("5 4 * * *", "5 5 * * 0")

    def configuration():
        run_config = nightly(dg.build_schedule_context()).run_config
        dg.validate_run_config(defs.resolve_job_def("onrecord_run"), run_config)
        return run_config["resources"]["run"]["config"]

    assert configuration() == {"extractor": "offline"}
    configure("[nightly]", 'extractor = "gemini"', "budget = 0.25")
    assert configuration() == {"extractor": "gemini", "budget": 0.25}


def test_the_weekly_job_finds_gaps_and_files_issues_only_when_told_to(configure, instance):
    commit("site", "Start", {"README.md": "# Shop\n\nThe order records are stored in SQLite.\n"})
    settings = ("[projects.shop]", 'repo = "../site"', "[nightly]", 'out = "../pages"')
    configure(*settings)
    execute(instance)
    [question] = [record for record in onrecord("export", "records").rows if record["status"] == "open"]
    onrecord("review", "accept", question["id"])
    result = execute(instance, "onrecord_weekly")
    assert shown(result, "gaps")["records contradicted"] == 1
    assert shown(result, "gaps")["days since the latest claude_ai chat"] != 0
    assert Path("pages/shop/GAPS.md").exists()
    assert not Path("pages/shop/issues").exists()
    configure(*settings, "file_issues = true")
    assert shown(execute(instance, "onrecord_weekly"), "issues")["issues filed"] == 1
    assert len(list(Path("pages/shop/issues").glob("*.md"))) == 1


def launch(instance, **config):
    """Returns why it failed, or None."""
    result = execute(instance, run_config={"resources": {"run": {"config": config}}}, raise_on_error=False)
    return next((event.step_failure_data.error.message for event in result.get_step_failure_events()), None)


def test_with_no_sources_a_launch_fails_and_says_so_without_debug_lines(home, instance, capfd):
    home.settings_file.unlink()
    assert "No sources are set" in launch(instance)
    assert "DEBUG" not in "".join(capfd.readouterr())


@pytest.mark.slow
def test_the_launchpad_says_what_it_cannot_read_and_takes_paths_as_the_shell_would(home, instance, monkeypatch, capfd):
    home.settings_file.unlink()
    started_in = Path.cwd()

    def in_dagster(home, port):
        with chdir(home.dagster):
            assert str(started_in / "missing") in launch(instance, paths=["missing"])
            assert launch(instance, paths=["in"], out="pages") is None
            assert "No sources are set" in launch(instance)

    monkeypatch.setattr(os, "environ", os.environ.copy())
    monkeypatch.setattr(ui, "_run_dagster", in_dagster)
    monkeypatch.setattr(ui, "_answers", lambda port: False)
    monkeypatch.setattr(ui, "_announce", lambda *_: None)
    ui.serve(home, 0, print)
    assert Path("pages/shop/CURRENT.md").exists()
    assert "DEBUG" not in "".join(capfd.readouterr())


def test_an_earlier_copy_of_dagsters_settings_gains_a_log_level_and_keeps_the_rest(home):
    file = home.dagster / "dagster.yaml"
    home.dagster.mkdir(parents=True)
    file.write_text("# Mine\ntelemetry:\n  enabled: false", encoding="utf-8")
    ui.write_settings(home)
    assert yaml.safe_load(file.read_bytes()) == {
        "telemetry": {"enabled": False},
        "python_logs": {"python_log_level": "WARNING"},
    }
    file.write_bytes(chosen := file.read_bytes().replace(b"WARNING", b"INFO"))
    ui.write_settings(home)
    assert file.read_bytes() == chosen
    assert chosen.startswith(b"# Mine")


def test_a_run_that_ended_with_the_machine_does_not_hold_the_queue(instance):
    run = instance.create_run_for_job(defs.resolve_job_def("onrecord_run"), status=dg.DagsterRunStatus.STARTED)
    ui.end_abandoned_runs(instance)
    assert instance.get_run_by_id(run.run_id).is_finished


@pytest.mark.slow
def test_the_command_serves_the_ui_and_its_daemon_reads_what_is_new(home, configure):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        free.listen()
        port = str(free.getsockname()[1])
        assert "in use" in onrecord("ui", "--port", port, expect=1).err
    command = [*COMMAND, "ui", "--port", port, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as server:
        try:
            assert f"http://127.0.0.1:{port}" in server.stdout.readline()
            assert "already running" in onrecord("ui", expect=1).err
            query = {"query": "{ runsOrError { ... on Runs { results { status } } } }"}
            deadline, runs = time.monotonic() + 180, []
            while not {"SUCCESS", "FAILURE"} & set(runs) and time.monotonic() < deadline:
                time.sleep(0.5)
                answer = httpx2.post(f"http://127.0.0.1:{port}/graphql", json=query, timeout=60, trust_env=False).json()
                runs = [run["status"] for run in answer["data"]["runsOrError"]["results"]]
        finally:
            server.terminate()
    assert "SUCCESS" in runs
    assert "Postgres" in (home.path / "pages/shop/DECISIONS.md").read_text(encoding="utf-8")
    with socket.socket() as gone:
        assert gone.connect_ex(("127.0.0.1", int(port))) != 0
