#!/usr/bin/env bash
# Runs the tests. Arguments filter them by name.
set -euo pipefail
source "$(dirname "$0")/setup.sh"
need_rust
need_graphics
need_peers
if [ -d ../shared/corpus ]; then
    set -- --include-ignored "$@"
else
    echo "There is no ../shared/corpus, so the tests on its files show as ignored." >&2
fi
cargo test --locked -- "$@"
