# Sourced by the other scripts: goes to the project's root, and installs what is missing.
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# need_packages PACKAGE...: on Debian and Ubuntu. Other systems bring their own.
need_packages() {
    command -v dpkg-query >/dev/null || return 0
    local package missing=() as_root=()
    for package in "$@"; do
        [[ $(dpkg-query -W -f='${Status}' "$package" 2>/dev/null) == *"ok installed"* ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    echo "Installing system packages: ${missing[*]}" >&2
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

need_rust() {
    command -v c++ >/dev/null || need_packages build-essential
    [ -d "$HOME/.cargo/bin" ] && PATH=$PATH:$HOME/.cargo/bin
    command -v cargo >/dev/null && return 0
    echo "Installing Rust with rustup" >&2
    if ! command -v rustup >/dev/null && ! need_packages rustup; then
        echo "This release has no rustup package. Install Rust 1.95 or later from https://rustup.rs and run this again." >&2
        exit 2
    fi
    rustup default stable
}

# A Vulkan driver, which falls back to software where there is no GPU.
need_graphics() {
    need_packages libvulkan1 mesa-vulkan-drivers
    # Without it, Mesa complains on every start.
    export XDG_RUNTIME_DIR=${XDG_RUNTIME_DIR:-${TMPDIR:-/tmp}}
}

# The Khronos validator and three.js.
need_peers() {
    command -v npm >/dev/null || need_packages nodejs npm
    if ! npm ls --prefix tests/peers >/dev/null 2>&1; then
        echo "Installing the test peers from npm" >&2
        npm install --prefix tests/peers --no-package-lock --no-audit --no-fund
    fi
}

# The linker for Windows, and a standard library for it. Sets `build_std` to the flags that cargo then needs.
need_windows_target() {
    need_packages g++-mingw-w64-x86-64-posix zip
    build_std=()
    rustup target add x86_64-pc-windows-gnu 2>/dev/null && return 0
    # Where rustup cannot fetch the library, it is built from its source.
    build_std=(-Zbuild-std)
    export RUSTC_BOOTSTRAP=1
    local sources
    sources=$(rustc --print sysroot)/lib/rustlib/src
    [ -d "$sources/rust/library" ] && return 0
    echo "Installing the source of Rust's standard library from conda-forge" >&2
    micromamba create -q -y --no-deps -p "$PWD/target/rust-src" -c conda-forge "rust-src=$(rustc --version | cut -d' ' -f2)"
    cp -r target/rust-src/lib/rustlib/src "$sources"
}
