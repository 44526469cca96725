#!/usr/bin/env bash
# Builds what is handed out for this system: an archive, and on Linux a static binary and a .deb too.
#
#   packaging/release.sh [BINARY]
#
# With BINARY it packs that one and builds nothing. The files go to $OUT, by default target/packages.
set -euo pipefail
umask 022

fail() {
    echo "error: $*" >&2
    exit 2
}

[ $# -le 1 ] || fail "usage: $0 [BINARY]"
root=$(cd "$(dirname "$0")/.." && pwd)
target=${CARGO_TARGET_DIR:-$root/target}
out=${OUT:-$target/packages}
case $(uname -s) in
    Linux) system=linux suffix= ;;
    Darwin) system=macos suffix= ;;
    MINGW* | MSYS*) system=windows suffix=.exe ;;
    *) fail "no release is made for $(uname -s)" ;;
esac
[ $system != linux ] || command -v dpkg-deb >/dev/null || fail "dpkg-deb is missing; install dpkg"

build() {
    local link=()
    [ $system != linux ] || link=(-- -C target-feature=+crt-static)
    # From the root, because Cargo looks for .cargo/config.toml from the working folder.
    (cd "$root" && cargo rustc --locked --profile dist --bin emberline ${link[@]+"${link[@]}"})
}

# The binary, with its manual pages, completions and docs.
pack_archive() {
    local shell
    mkdir -p "$tree/completions" "$tree/packaging"
    cp "$binary" "$tree/emberline$suffix"
    "$binary" man "$tree/man"
    for shell in bash zsh fish powershell; do
        "$binary" completions $shell >"$tree/completions/emberline.$shell"
    done
    cp -R "$root/README.md" "$root/CHANGELOG.md" "$root/docs" "$tree"
    cp "$root/packaging/emberline.service" "$root/packaging/host.toml" "$tree/packaging"
    tar -C "$stage" -cf - "$name" | gzip -9n >"$out/$name.tar.gz"
    echo "$out/$name.tar.gz"
}

# The archive's files in Debian's places, with the unit, its config and the scripts that make its user.
pack_deb() {
    local deb=$stage/deb share=$stage/deb/usr/share architecture
    architecture=$(dpkg --print-architecture)
    install -D "$binary" "$deb/usr/bin/emberline"
    install -D -m 644 -t "$share/man/man1" "$tree"/man/*
    gzip -9n "$share"/man/man1/*
    install -D -m 644 "$tree/completions/emberline.bash" "$share/bash-completion/completions/emberline"
    install -D -m 644 "$tree/completions/emberline.zsh" "$share/zsh/vendor-completions/_emberline"
    install -D -m 644 -t "$share/fish/vendor_completions.d" "$tree/completions/emberline.fish"
    install -D -m 644 -t "$share/doc/emberline" "$root/README.md" "$root/CHANGELOG.md"
    install -D -m 644 -t "$share/doc/emberline/docs" "$root"/docs/*.md "$root"/docs/*.gif
    mkdir -p "$deb/usr/lib/systemd/system" "$deb/etc/emberline"
    sed 's|/usr/local/bin/|/usr/bin/|' "$root/packaging/emberline.service" >"$deb/usr/lib/systemd/system/emberline.service"
    # Until its owner names the server, invites carry the machine's own address.
    sed 's|^public_address|# &|' "$root/packaging/host.toml" >"$deb/etc/emberline/host.toml"

    install -D -t "$deb/DEBIAN" "$root"/packaging/deb/{postinst,prerm,postrm}
    echo /etc/emberline/host.toml >"$deb/DEBIAN/conffiles"
    sed -e "s/@VERSION@/$version/; s/@ARCHITECTURE@/$architecture/; s/@SIZE@/$(du -sk "$deb" | cut -f1)/" \
        "$root/packaging/deb/control" >"$deb/DEBIAN/control"
    dpkg-deb --root-owner-group -Zxz --build "$deb" "$out/emberline_${version}_$architecture.deb" >/dev/null
    echo "$out/emberline_${version}_$architecture.deb"
}

[ $# = 1 ] || build
binary=${1:-$target/dist/emberline$suffix}
[ -f "$binary" ] && [ -x "$binary" ] || fail "$binary is not a program"
binary=$(cd "$(dirname "$binary")" && pwd)/$(basename "$binary")
if [ $system = linux ] && [[ $(ldd "$binary" 2>&1) == *'=>'* ]]; then
    fail "$binary is not static, and the .deb names no libraries; run this without BINARY"
fi
version=$("$binary" --version | cut -d' ' -f2)
name=emberline-$version-$system-$(uname -m)
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
tree=$stage/$name

mkdir -p "$out"
pack_archive
[ $system != linux ] || pack_deb
