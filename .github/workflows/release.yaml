# A tag such as v0.2.0 builds the wheels, and attaches them to a draft release.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  compiled:
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    env:
      CIBW_BUILD: cp311-* cp312-* cp313-* cp314-*
      CIBW_ARCHS: native
      CIBW_SKIP: "*-musllinux_*"
      # Or the test would build the newest z3 from source wherever it has no wheel.
      CIBW_ENVIRONMENT: PIP_PREFER_BINARY=1
      CIBW_TEST_COMMAND: python {project}/tests/wheel_smoke.py
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: python -m pip install cibuildwheel==4.4.0
      - run: python -m cibuildwheel --output-dir dist
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: dist

  plain: # the source, and a wheel for every other platform
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v5
      - run: TRANSFORMD_COMPILE=0 pipx run build
      - name: The tag must be the package's version
        if: github.ref_type == 'tag'
        run: test -f "dist/transformd-${GITHUB_REF_NAME#v}.tar.gz"
      - uses: actions/upload-artifact@v4
        with:
          name: plain
          path: dist

  release:
    if: github.ref_type == 'tag'
    needs: [compiled, plain]
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --verify-tag --generate-notes
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
