#!/usr/bin/env bash
# Records plan.json, a plan with every kind of change, and summary.json, the engine's own totals. Needs tofu.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

cp "$here"/before/* .
tofu init >/dev/null
tofu apply -auto-approve >/dev/null
# A replacement that fails half way leaves a deposed object.
if tofu apply -auto-approve -var break=true >/dev/null 2>&1; then exit 1; fi
rm drifted.txt

cp -R "$here"/after/* .
tofu init >/dev/null
tofu plan -json -out=plan.tfplan | grep '"type":"change_summary"' >"$here/summary.json"
tofu show -json plan.tfplan >"$here/plan.json"
