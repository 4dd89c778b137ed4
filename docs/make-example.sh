#!/usr/bin/env bash
# Makes reports/example and the README's picture of it again. Needs g++ and Chromium.
set -euo pipefail
cd "$(dirname "$0")/.."
checkout=$PWD
profile=$(mktemp -d)
trap 'rm -r "$profile"' EXIT

cargo run -- run dice-yut --profile strong -n 100 --solver search --program examples/dice-yut \
    -o reports/example --force || [ $? = 1 ]
# Without it, the example's relative paths are taken from wherever it is resumed.
sed -i '/"working_directory"/d' reports/example/run.json

sandbox=()
((EUID != 0)) || sandbox=(--no-sandbox)
chromium --headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
    --disable-component-update --disable-sync --user-data-dir="$profile" "${sandbox[@]}" --hide-scrollbars \
    --window-size=1080,1270 --screenshot=docs/report.png "file://$checkout/reports/example/report.html"
