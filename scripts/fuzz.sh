#!/usr/bin/env bash
# Fuzzes open, pose, edit and save. Usage: scripts/fuzz.sh [SECONDS] [FOLDER_OF_SEED_MODELS]
set -euo pipefail
cd "$(dirname "$0")/.."
work=$PWD/target/fuzz
if ! command -v cargo-fuzz >/dev/null; then
    echo "Installing cargo-fuzz" >&2
    cargo install cargo-fuzz --locked --debug
fi
mkdir -p "$work/inputs" "$work/crashes" "$work/crate"
# The manifest gets its name only here: `cargo install --git` refuses a repository with a second package.
cp tests/fuzz/manifest.toml "$work/crate/Cargo.toml"
cp Cargo.lock "$work/crate/"
cp tests/fixtures/* tests/formats/pairs-*.json "$work/inputs/"

if [ -n "${2:-}" ]; then
    # The target reads one file, so each small seed also goes in as a self-contained GLB.
    cargo build --no-default-features --target-dir "$work/seeder"
    find "$2" -type f -size -64k \( -name '*.gltf' -o -name '*.glb' -o -name '*.vrm' -o -name '*.fbx' -o -name '*.bvh' \) | while read -r seed; do
        name=$work/inputs/$(cksum <"$seed" | cut -d' ' -f1)
        cp "$seed" "$name.seed"
        "$work/seeder/debug/rigscope" fix "$seed" -o "$name.glb" >/dev/null 2>&1 || true
    done
fi

# Saves are synced to disk, which is only fast enough in memory.
[ -d /dev/shm ] && export TMPDIR=/dev/shm
RAYON_NUM_THREADS=1 cargo fuzz run --fuzz-dir "$work/crate" --target-dir "$work/build" --sanitizer none --debug-assertions \
    open_pose_save "$work/inputs" -- -max_total_time="${1:-1200}" -max_len=40000 -timeout=30 -rss_limit_mb=8192 \
    -artifact_prefix="$work/crashes/"
