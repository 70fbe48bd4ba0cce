"""What Dagster's web UI loads: the assets of `onrecord run`, with the run's options as launch configuration."""

from collections.abc import Iterator
from pathlib import Path

import dagster as dg

from ..knowledge import ledger
from ..knowledge.home import Home
from .context import Options, Run, Silent, open_run
from .dagster import automation
from .dagster.assets import ASSETS, data_checks
from .dagster.cluster import connect


class _Logged(Silent):
    def warn(self, message: str) -> None:
        dg.get_dagster_logger().warning(message)


@dg.resource(
    description="The home and the options of `onrecord run`. With no paths, those in onrecord.toml are read.",
    config_schema={
        "home": dg.Field(str, is_required=False),
        "paths": dg.Field([str], default_value=[]),
        "out": dg.Field(str, is_required=False),
        "project": dg.Field(str, is_required=False),
        "extractor": dg.Field(
            dg.Enum("Extractor", [dg.EnumValue(name) for name in ("offline", "gemini", "openai")]),
            default_value="offline",
        ),
        "budget": dg.Field(float, is_required=False),
        "cluster": dg.Field(str, is_required=False),
    },
)
def run_resource(context: dg.InitResourceContext) -> Iterator[Run]:
    config = context.resource_config
    home = Home.find(config.get("home"))
    options = Options(
        paths=tuple(map(Path, config["paths"])),
        out=Path(config["out"]) if "out" in config else home.settings.nightly.out,
        project=config.get("project"),
        extractor=config["extractor"],
        budget=config.get("budget"),
    )
    with open_run(home, options, _Logged()) as run:
        run.unattended, run.spent_before = True, ledger.total(home)
        run.cluster = connect(config["cluster"]) if "cluster" in config else None
        yield run


defs = dg.Definitions(
    assets=[*ASSETS, automation.gaps, automation.issues],
    asset_checks=[data_checks],
    jobs=[automation.run_job, automation.weekly_job],
    schedules=automation.schedules(Home.find().settings.nightly),
    sensors=[automation.new_input],
    resources={"run": run_resource},
    loggers={"console": dg.colored_console_logger.configured({"log_level": "WARNING"})},
    # The steps share one open store, and a process for each would cost seconds of imports.
    executor=dg.in_process_executor,
)
