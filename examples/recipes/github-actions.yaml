# For a project's .github/workflows/: shows a schedule's diagnostics on the pull request.
name: Schedules

on: pull_request

permissions:
  actions: read # upload-sarif needs it in a private repository
  contents: read
  security-events: write

jobs:
  schedules:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - run: pipx install ./third_party/transformd # a checkout, or a git+https URL
      - run: transformd test tests/ --junit results.xml
      - run: >
          transformd run models/*.mlir --script schedule.mlir --output-dir build
          --diagnostics sarif --diagnostics-file transformd.sarif
      - if: ${{ !cancelled() && hashFiles('transformd.sarif') != '' }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: transformd.sarif
