#!/usr/bin/env bash
# Builds and starts Rigscope, with any arguments given.
set -euo pipefail
caller=$PWD
source "$(dirname "$0")/setup.sh"
need_rust
need_graphics
need_packages libxkbcommon-x11-0 libxcursor1 libxi6 libx11-xcb1 zenity
manifest=$PWD/Cargo.toml
cd "$caller"
exec cargo run --release --manifest-path "$manifest" -- "$@"
