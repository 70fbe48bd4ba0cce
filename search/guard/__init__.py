"""Names the records that a change bears on, and those that it undoes. It loads no model, and no Dagster or Presidio."""
