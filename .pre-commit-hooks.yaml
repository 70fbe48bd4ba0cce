- id: onrecord-guard
  name: onrecord guard
  description: Warns of staged changes that undo a recorded decision. With the argument --strict, it stops the commit.
  entry: onrecord guard --staged --quiet
  language: python
  pass_filenames: false
  always_run: true
  verbose: true
  stages: [pre-commit]
