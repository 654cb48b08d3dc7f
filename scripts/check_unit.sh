#!/usr/bin/env bash
# systemd's own verdict on the unit: an exposure of 1.1 or less, and no complaint at all.
set -euo pipefail
cd "$(dirname "$0")/.."

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
unit=$folder/draftd@main.service
# `verify` wants the program to exist.
sed "s|^ExecStart=/opt/draftd|ExecStart=$PWD/.venv|" deploy/draftd@.service >"$unit"

systemd-analyze security --offline=true --threshold=11 "$unit" | tail -n 1
complaints=$(systemd-analyze verify --recursive-errors=no "$unit" 2>&1 || echo failed)
[ -z "$complaints" ] || { echo "$complaints" >&2; exit 1; }
