#!/usr/bin/env bash
# Creates .venv in the checkout and installs the package into it, unless that is done. Usage: setup.sh [EXTRA]
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
extra=${1:-}
stamp=$root/.venv/installed-${extra:-base}
if ! cmp -s "$root/setup.cfg" "$stamp"; then
  echo "Setting up $root/.venv; this takes a few minutes, once." >&2
  [ -x "$root/.venv/bin/pip" ] || "${PYTHON:-python3}" -m venv "$root/.venv"
  # A checkout uses the torch release that the project is tested with; the package itself accepts a range.
  "$root/.venv/bin/pip" install --quiet torch==2.13.0 --editable "$root${extra:+[$extra]}" >&2 </dev/null
  cp "$root/setup.cfg" "$stamp"
  cp "$root/setup.cfg" "$root/.venv/installed-base"
fi
