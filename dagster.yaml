# `onrecord ui` copies this file to dagster/ in the home, once. See docs/operations.md.
telemetry:
  enabled: false

# The dialogue that asks for an email address.
nux:
  enabled: false

# The home's lock lets one run work at a time, so the others may as well wait in the queue.
concurrency:
  runs:
    max_concurrent_runs: 1

run_monitoring:
  enabled: true

# Otherwise each step of each run is printed in the terminal. The UI shows them all the same.
python_logs:
  python_log_level: WARNING

# Whatever a library prints is not redacted, so it is not kept.
compute_logs:
  module: dagster._core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager

retention:
  sensor:
    purge_after_days:
      skipped: 1
