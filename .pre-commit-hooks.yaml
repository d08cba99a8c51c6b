- id: ueindex
  name: ueindex
  description: Check the staged Unreal assets against the project's rules.
  entry: ueindex check --staged
  language: python
  stages: [pre-commit, pre-merge-commit]
  pass_filenames: false
  always_run: true
