name: tests

on: [push, pull_request]

permissions:
  contents: read

jobs:
  tests:
    # The tests that need the real packages in ../shared skip here. .ci/run requires them.
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest, ubuntu-latest]
        python: ["3.11", "3.14"]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: python -m pip install --constraint constraints.txt ".[test]"
      - run: python -m pytest -n auto
