"""`onrecord web`: the record in a browser. It reads through `search`, and writes through `pipelines.review`."""
