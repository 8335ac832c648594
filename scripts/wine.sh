#!/usr/bin/env bash
# Runs the Windows build under Wine, and compares its results with those of the Linux build.
# Usage: scripts/wine.sh [FOLDER_OF_MODELS]. It takes many minutes, so .ci/run leaves it out.
set -euo pipefail
source "$(dirname "$0")/setup.sh"
scripts/windows.sh
need_rust
need_graphics
need_packages wine wine64 python3 xvfb xauth xdotool openbox
cargo build --locked --release

work=$PWD/target/wine
export WINEPREFIX=$work/prefix WINEDEBUG=-all WINEDLLOVERRIDES="mscoree,mshtml=" LC_ALL=C.UTF-8
# The shader compiler for Direct3D is a stub in Wine 8.
export WGPU_BACKEND=vulkan
mkdir -p "$work"
cp target/windows/rigscope/rigscope.{com,exe} "$work/"
# Wine 8 lacks this DLL, which every Windows since 10 has.
x86_64-w64-mingw32-gcc -shared -o "$work/bcryptprimitives.dll" tests/windows/process_prng.c -ladvapi32
x86_64-w64-mingw32-gcc -o "$work/hold_open.exe" tests/windows/hold_open.c
xvfb-run -a -s "-screen 0 1440x900x24" python3 tests/windows/under_wine.py "$work" "${1:-assets}"
