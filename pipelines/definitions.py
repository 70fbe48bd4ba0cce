"""What Dagster's web UI loads: the assets of `onrecord run`, with the run's options as launch configuration."""

from collections.abc import Iterator

import dagster as dg

from ..knowledge import extras, ledger, registry
from ..knowledge.home import Home
from .cluster import Cluster
from .dagster import automation
from .dagster.assets import Job, data_checks
from .dagster.killed_runs import show_alive
from .dagster.ui import typed_path
from .progress import Progress
from .session import open_session
from .stages import Options


class _Logged(Progress):
    def warn(self, message: str, *, once: bool = False) -> None:
        dg.get_dagster_logger().warning(message)


@dg.resource(
    description="The home and the options of `onrecord run`. With no paths, those in onrecord.toml are read. "
    "A relative path starts at the folder in which `onrecord ui` was started.",
    config_schema={
        "home": dg.Field(str, is_required=False),
        "paths": dg.Field([str], default_value=[]),
        "out": dg.Field(str, is_required=False),
        "project": dg.Field(str, is_required=False),
        "extractor": dg.Field(
            dg.Enum("Extractor", [dg.EnumValue(name) for name in registry.extractor_choices()]),
            default_value="offline",
        ),
        "budget": dg.Field(float, is_required=False),
        "cluster": dg.Field(str, is_required=False),
    },
)
def run_resource(context: dg.InitResourceContext) -> Iterator[Job]:
    show_alive(context.instance, context.run and context.run.run_id)
    config = context.resource_config
    home = Home.find(config.get("home") and typed_path(config["home"]))
    options = Options(
        paths=tuple(map(typed_path, config["paths"])),
        out=typed_path(config["out"]) if "out" in config else home.settings.nightly.out,
        project=config.get("project"),
        extractor=config["extractor"],
        budget=config.get("budget"),
        unattended=True,
    )
    with open_session(home, _Logged()) as session:
        if "cluster" in config:
            extras.require("cluster", "A run on a cluster")
            session.workers.cluster = Cluster(config["cluster"])
        yield Job(session, options, ledger.total(home))


defs = dg.Definitions(
    assets=[*automation.run_assets, *automation.weekly_assets],
    asset_checks=[data_checks],
    jobs=[automation.run_job, automation.weekly_job],
    schedules=automation.schedules(Home.find().settings.nightly),
    sensors=[automation.new_input],
    resources={"run": run_resource},
    loggers={"console": dg.colored_console_logger.configured({"log_level": "WARNING"})},
    # The stages share one open store, and a process for each would cost seconds of imports.
    executor=dg.in_process_executor,
)
