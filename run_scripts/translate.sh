#!/usr/bin/env bash
# Sets up if needed, then runs `synnat translate ARGS`.
set -euo pipefail
scripts=$(dirname "${BASH_SOURCE[0]}")
kind=light
for word in "$@"; do
  # Another model, engine or teacher may need torch. Options can be abbreviated.
  case $word in --m* | --e* | --te*) kind= ;; esac
done
"$scripts/setup.sh" $kind
exec "$scripts/../.venv/bin/synnat" translate "$@"
