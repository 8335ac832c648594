#!/usr/bin/env bash
# Draws every picture in screenshots/ again, with the real app.
set -euo pipefail
source "$(dirname "$0")/setup.sh"
need_rust
need_graphics
mkdir -p screenshots
RIGSCOPE_REDRAW=1 cargo test --lib ui::tests::screenshots
