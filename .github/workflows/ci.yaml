name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    container: python:3.11-bookworm # Debian 12 has mlir-22-tools
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: .ci/run

  image:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    strategy:
      matrix:
        target: [service, with-mlir]
    env:
      TRANSFORMD_TARGET: ${{ matrix.target }}
      TRANSFORMD_TOKEN: only-for-this-run
    steps:
      - uses: actions/checkout@v5
      - run: docker compose -f deploy/compose.yaml up --build --wait
      - name: Tile a matmul through nginx
        run: |
          curl --fail-with-body --retry 5 --retry-all-errors -o answer.json \
            -H "Authorization: Bearer $TRANSFORMD_TOKEN" \
            -F payload=@examples/matmul.mlir -F script=@examples/tile.mlir \
            http://127.0.0.1:8000/v1/transform
          grep scf.for answer.json
