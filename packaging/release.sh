#!/usr/bin/env bash
# Builds what is handed out for this system: an archive, and on Linux a .deb too.
#
#   packaging/release.sh [BINARY]
#
# With BINARY it packs that one and builds nothing. The files go to $OUT, by default target/packages.
set -euo pipefail
umask 022

# An ordinary build would need a glibc as new as this machine's. Zig links for an older one.
oldest_glibc=2.17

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

# Sets $binary. Cargo runs in the root, because it looks for .cargo/config.toml from the working folder.
build() {
    local options=(--locked --profile dist --bin emberline) triple
    if [ $system = linux ]; then
        command -v cargo-zigbuild >/dev/null || fail "cargo-zigbuild is missing; run: pip install cargo-zigbuild"
        triple=$(uname -m)-unknown-linux-gnu
        (cd "$root" && cargo zigbuild "${options[@]}" --target "$triple.$oldest_glibc")
        binary=$target/$triple/dist/emberline
    else
        (cd "$root" && cargo build "${options[@]}")
        binary=$target/dist/emberline$suffix
    fi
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

# Debian's tools want a changelog in their own format.
debian_changelog() {
    printf 'emberline (%s) unstable; urgency=medium\n\n  * See CHANGELOG.md, beside this file.\n\n -- %s  %s\n' \
        "$version" "$(sed -n 's/^Maintainer: //p' "$root/packaging/deb/control")" "$(date -R -r "$root/CHANGELOG.md")"
}

# The archive's files in Debian's places, with the unit, its config and the scripts that make its user.
pack_deb() {
    local deb=$stage/deb share=$stage/deb/usr/share architecture glibc
    architecture=$(dpkg --print-architecture)
    # The newest version of a symbol that the binary asks for.
    glibc=$(grep -ao 'GLIBC_2\.[0-9]*' "$binary" | cut -d_ -f2 | sort -V | tail -1)
    install -D "$binary" "$deb/usr/bin/emberline"
    install -D -m 644 -t "$share/man/man1" "$tree"/man/*
    gzip -9n "$share"/man/man1/*
    install -D -m 644 "$tree/completions/emberline.bash" "$share/bash-completion/completions/emberline"
    install -D -m 644 "$tree/completions/emberline.zsh" "$share/zsh/vendor-completions/_emberline"
    install -D -m 644 -t "$share/fish/vendor_completions.d" "$tree/completions/emberline.fish"
    install -D -m 644 -t "$share/doc/emberline" "$root/README.md" "$root/CHANGELOG.md"
    debian_changelog | gzip -9n >"$share/doc/emberline/changelog.gz"
    install -D -m 644 -t "$share/doc/emberline/docs" "$root"/docs/*.md "$root"/docs/*.gif
    mkdir -p "$deb/usr/lib/systemd/system" "$deb/etc/emberline"
    sed 's|/usr/local/bin/|/usr/bin/|' "$root/packaging/emberline.service" >"$deb/usr/lib/systemd/system/emberline.service"
    # Until its owner names the server, invites carry the machine's own address.
    sed 's|^public_address|# &|' "$root/packaging/host.toml" >"$deb/etc/emberline/host.toml"

    install -D -t "$deb/DEBIAN" "$root"/packaging/deb/{postinst,prerm,postrm}
    echo /etc/emberline/host.toml >"$deb/DEBIAN/conffiles"
    (cd "$deb" && find usr -type f | sort | xargs md5sum) >"$deb/DEBIAN/md5sums"
    sed -e "s/@VERSION@/$version/; s/@ARCHITECTURE@/$architecture/; s/@SIZE@/$(du -sk "$deb" | cut -f1)/" \
        -e "s/@GLIBC@/$glibc/" "$root/packaging/deb/control" >"$deb/DEBIAN/control"
    dpkg-deb --root-owner-group -Zxz --build "$deb" "$out/emberline_${version}_$architecture.deb" >/dev/null
    echo "$out/emberline_${version}_$architecture.deb"
}

if [ $# = 1 ]; then binary=$1; else build; fi
[ -f "$binary" ] && [ -x "$binary" ] || fail "$binary is not a program"
binary=$(cd "$(dirname "$binary")" && pwd)/$(basename "$binary")
# A static glibc still loads the system's modules to look up a name, and those of another glibc can crash it.
if [ $system = linux ] && [[ $(ldd "$binary" 2>&1) != *'libc.so.6 =>'* ]]; then
    fail "$binary does not use the system's glibc; run this without BINARY"
fi
if [ $system = windows ] && grep -qai 'vcruntime140\.dll' "$binary"; then
    fail "$binary needs VCRUNTIME140.dll, which Windows lacks; unset RUSTFLAGS, which overrides .cargo/config.toml"
fi
version=$("$binary" --version | cut -d' ' -f2)
name=emberline-$version-$system-$(uname -m)
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
tree=$stage/$name

mkdir -p "$out"
pack_archive
[ $system != linux ] || pack_deb
