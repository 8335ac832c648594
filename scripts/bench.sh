#!/usr/bin/env bash
# Runs the benchmark beside its peers. Arguments choose among its sections: jobs, binding, borrowing, growth, assets, fbx, window, gpu and simplify.
set -euo pipefail
source "$(dirname "$0")/setup.sh"
need_rust
need_graphics
need_packages time
need_peers
npm ls --prefix benches/peers >/dev/null 2>&1 || npm install --prefix benches/peers --no-package-lock --no-audit --no-fund
if [[ $# == 0 || " $* " =~ \ (jobs|binding|borrowing|fbx)\  ]]; then
    export BLENDER_PYTHON=${BLENDER_PYTHON:-$PWD/target/blender/bin/python}
    if ! "$BLENDER_PYTHON" -c 'import bpy' 2>/dev/null; then
        echo "Installing Blender as a Python module, which needs Python 3.11" >&2
        need_packages python3-venv libxrender1 libxxf86vm1 libxfixes3 libxi6 libxkbcommon0 libsm6 libgl1
        python3.11 -m venv target/blender
        target/blender/bin/pip install -q bpy==5.0.1
    fi
fi
cargo bench --bench speed -- "$@"
