# Dagster reads this file from the folder that DAGSTER_HOME names. See docs/architecture.md.
telemetry:
  enabled: false

# DuckDB has one writer, so assets take turns.
concurrency:
  pools:
    default_limit: 1
    granularity: op
