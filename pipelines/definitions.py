"""What Dagster's web UI loads: the assets of `onrecord run`, with the run's options as launch configuration."""

from collections.abc import Iterator
from pathlib import Path

import dagster as dg

from ..knowledge.home import Home
from .assets import ASSETS
from .steps.context import Options, Run, Silent, open_run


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
    },
)
def run_resource(context: dg.InitResourceContext) -> Iterator[Run]:
    config = context.resource_config
    options = Options(
        paths=tuple(map(Path, config["paths"])),
        out=Path(config["out"]) if "out" in config else None,
        project=config.get("project"),
        extractor=config["extractor"],
    )
    with open_run(Home.find(config.get("home")), options, _Logged()) as run:
        yield run


defs = dg.Definitions(
    assets=ASSETS,
    jobs=[dg.define_asset_job("onrecord_run", description="The same as `onrecord run`.")],
    resources={"run": run_resource},
    # The steps share one open store, and a process for each would cost seconds of imports.
    executor=dg.in_process_executor,
)
