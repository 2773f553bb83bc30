#!/usr/bin/env bash
# Sets up if needed, then checks lint, types, the direction of imports, and behaviour. ARGS go to pytest.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
run_scripts/setup.sh dev
export PATH=$PWD/.venv/bin:$PATH
ruff check .
ruff format --check .
mypy
lint-imports
pytest --numprocesses 2 --dist worksteal "$@"
