"""The stage table as Dagster's assets, checks, schedules and sensor. Nothing else imports Dagster."""
