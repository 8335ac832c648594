#!/usr/bin/env bash
# Cross-builds Rigscope for Windows, as target/windows/rigscope-VERSION-windows-x64.zip.
set -euo pipefail
source "$(dirname "$0")/setup.sh"
need_rust
need_windows_target

tools=x86_64-w64-mingw32
out=$PWD/target/windows
staged=$out/rigscope
mkdir -p "$staged" "$out/static"
echo '1 ICON "assets/icon.ico"' | $tools-windres -O coff -o "$out/icon.o"
# With only the static C++ library on its path, the linker cannot choose the DLL.
cp "$($tools-g++ -print-file-name=libstdc++.a)" "$out/static/"
cargo rustc --locked --release --bin rigscope --target x86_64-pc-windows-gnu "${build_std[@]}" -- \
    -C strip=symbols -L "$out/static" -C link-arg="$out/icon.o"

# A console program is what a terminal waits for, and a window program is what opens no console. A terminal
# tries .com before .exe, so `rigscope` there is the first, and a double click is the second.
built=target/x86_64-pc-windows-gnu/release/rigscope.exe
cp "$built" "$staged/rigscope.com"
$tools-objcopy --subsystem windows "$built" "$staged/rigscope.exe"
if $tools-objdump -p "$staged/rigscope.exe" | grep 'DLL Name: lib'; then
    echo "The program needs the DLLs above, which Windows does not have." >&2
    exit 1
fi

cp -r README.md CHANGELOG.md docs screenshots "$staged/"
zip=$out/rigscope-$(cargo pkgid | sed 's/.*[#@]//')-windows-x64.zip
rm -f "$zip"
(cd "$out" && zip -qr "$zip" rigscope)
echo "Wrote $zip"
