#!/usr/bin/env bash
# Creates .venv in the checkout and installs the package into it, unless that is done.
# Usage: setup.sh [light | EXTRA]. The light install has only what the bundled models need.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
kind=${1:-base}
wanted=$(cat "$root/setup.cfg" "$root"/requirements/*.txt)
[ "$wanted" != "$(cat "$root/.venv/installed-$kind" 2>/dev/null)" ] || exit 0

echo "Setting up $root/.venv ($kind); this happens once." >&2
[ -x "$root/.venv/bin/pip" ] || "${PYTHON:-python3}" -m venv "$root/.venv"
install() { "$root/.venv/bin/pip" install --quiet --disable-pip-version-check "$@" >&2 </dev/null; }
if [ "$kind" = light ]; then
  install --no-cache-dir --no-compile --requirement "$root/requirements/translate.txt"
  install --no-cache-dir --no-deps --editable "$root"
  # Compiles the few modules that translating imports, rather than the thousands that are installed.
  echo "Das sind (ca.) 2 km." | PYTHONDONTWRITEBYTECODE= "$root/.venv/bin/synnat" translate >/dev/null
else
  # A checkout uses the torch release that the project is tested with; the package itself accepts a range.
  install torch==2.13.0 --editable "$root${1:+[$1]}"
  echo "$wanted" > "$root/.venv/installed-base"
fi
echo "$wanted" | tee "$root/.venv/installed-light" > "$root/.venv/installed-$kind"
