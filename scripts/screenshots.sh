#!/usr/bin/env bash
# Draws every picture in screenshots/ again, with the real app.
set -euo pipefail
source "$(dirname "$0")/setup.sh"
need_rust
need_graphics
mkdir -p screenshots
need_packages chromium
RIGSCOPE_REDRAW=1 cargo test --lib -- ui::tests::screenshots ui::tests::symptoms

cargo run -- report assets/sample-faulty.glb -o target/report.html
# As root, Chromium does not start in its sandbox.
((EUID == 0)) && as_root=--no-sandbox
chromium --headless ${as_root:-} --disable-gpu --disable-background-networking --hide-scrollbars --window-size=1080,1225 \
    --screenshot=screenshots/report.png "file://$PWD/target/report.html"
