#!/usr/bin/env bash
# Sets up if needed, then runs `synnat translate ARGS`.
set -euo pipefail
scripts=$(dirname "${BASH_SOURCE[0]}")
"$scripts/setup.sh"
exec "$scripts/../.venv/bin/synnat" translate "$@"
