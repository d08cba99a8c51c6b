- id: ueindex
  name: ueindex
  description: Check Unreal assets against the project's rules.
  entry: ueindex check --pre-commit
  language: python
  stages: [pre-commit, pre-merge-commit, manual]
  require_serial: true
  always_run: true
