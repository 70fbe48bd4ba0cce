"""Plain steps that combine the stages, and the Dagster definitions over them."""
