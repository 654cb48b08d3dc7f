#!/usr/bin/env bash
# What users install, from the wheel and from a git URL, works alone and away from the checkout.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
uv=$checkout/.tools/bin/uv

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
"$uv" build --quiet --out-dir "$scratch/dist" "$checkout"

for source in "$scratch"/dist/*.whl "git+file://$checkout"; do
  cd "$(mktemp -d "$scratch/XXXX")"
  "$uv" venv --quiet env
  "$uv" pip install --quiet --python env "$source"
  TMPDIR=$PWD env/bin/draftd demo >/dev/null
  grep -q '29 EUR' draftd-demo-*/drafts/noor*.eml
  rm -r draftd-demo-*/drafts draftd-demo-*/var
  # It exits with 1, because one of the sample's mails is made to fail.
  env/bin/draftd --config draftd-demo-*/draftd.toml run --once 2>/dev/null || [ $? = 1 ]
  grep -q '29 EUR' draftd-demo-*/drafts/noor*.eml
  echo "demo and run --once work from $source"
done
