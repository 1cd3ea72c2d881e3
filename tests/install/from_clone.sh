#!/usr/bin/env bash
# usage: tests/install/from_clone.sh BUILD_DIR
# Clones the last commit, installs it with CMake and from its .deb, deletes the clone, and then uses
# both. BUILD_DIR lends only a Vulkan program and its shaders. All of it stays in a private folder.
set -euo pipefail
build=$(realpath "${1:?usage: tests/install/from_clone.sh BUILD_DIR}")
cd "$(dirname "$0")/../.."
# shellcheck source=tools/install.sh
source tools/install.sh

work=$(mktemp -d /tmp/spvd-install-XXXXXX)
shader=$work/game/shaders/particles.comp.spv
prefix=
home=
trap '[[ -z $home ]] || as_user spvctl stop || true; rm -rf "$work"' EXIT

# With nothing of this shell's environment, so that only the installation can be found.
as_user() {
    env -i PATH="$prefix/bin:/usr/bin:/bin" HOME="$home" XDG_RUNTIME_DIR="$home" \
        VK_ICD_FILENAMES="/usr/share/vulkan/icd.d/lvp_icd.$(uname -m).json" "$@"
}

# expect TEXT COMMAND...
expect() {
    local said
    said=$("${@:2}" 2>&1) || die "'${*:2}' failed: $said"
    [[ $said == *"$1"* ]] || die "'${*:2}' did not say '$1', but: $said"
}

install_both() {
    git clone --quiet "file://$PWD" "$work/clone"
    "$work/clone/dev" package >"$work/log" 2>&1 || die "./dev package failed: $(<"$work/log")"
    cmake --install "$work/clone/build-package" --prefix "$work/local" >/dev/null
    cp "$work"/clone/build-package/spvd_*.deb "$work/spvd.deb"
    rm -rf "$work/clone"
    dpkg --extract "$work/spvd.deb" "$work/root"
}

check_package() {
    local file
    for file in bin/{spvd,spvctl,spvd-load} include/spvd/{spvd,shader,shim,sites}.h \
        lib/libspvd.so{,.1} lib/systemd/user/{spvd.service,{,sockets.target.wants/}spvd.socket} \
        share/man/man1/{spvd,spvctl,spvd-load}.1 share/bash-completion/completions/spvctl \
        share/doc/spvd/{docs/install.md,examples/shim/{CMakeLists.txt,histogram.comp,shim.c}}; do
        [[ -f $work/root/usr/$file ]] || die "the package lacks /usr/$file"
    done
    expect 'ExecStart="/usr/bin/spvd"' cat "$work/root/usr/lib/systemd/user/spvd.service"
    expect libsqlite3-0 dpkg --field "$work/spvd.deb" Depends
    apt-get --simulate --no-install-recommends install "$work/spvd.deb" >/dev/null
    if grep -rl "$work/clone" "$work/root"; then
        die "those files name the folder that they were built in"
    fi
}

check_main_job() {
    local game=$work/game/bin/layer-app
    expect '[buffer-bounds]' as_user spvctl run -- "$game" plain
    expect '"jobs": 1,' as_user spvctl stats --json
    # As a launcher would start it, with the prefix among the places that the loader searches.
    expect '[buffer-bounds]' as_user XDG_DATA_DIRS="$prefix/share" SPVD_ENABLE=1 "$game" plain
    as_user spvctl stop
    expect '[buffer-bounds]' as_user spvctl run -- "$game" plain
    expect '"jobs": 0,' as_user spvctl stats --json
}

# check_clients BITS LIBDIR FIRST_OUTCOME
check_clients() {
    local folder=$home/$1 flags options=() hint=-DCMAKE_PREFIX_PATH=$prefix
    if [[ $1 == 32 ]]; then
        options=(-m32)
        hint=-Dspvd_DIR=$2/cmake/spvd # Debian's CMake does not search lib32
    fi
    read -ra flags < <(as_user PKG_CONFIG_PATH="$2/pkgconfig" pkg-config --cflags --libs spvd)
    mkdir "$folder"
    as_user cc "${options[@]}" -o "$folder/by-pkg-config" "$work/outside/client.c" "${flags[@]}"
    expect "$1 bits: $3" as_user LD_LIBRARY_PATH="$2" "$folder/by-pkg-config" "$shader" "$folder/a"

    as_user CFLAGS="${options[*]}" cmake -G Ninja -S "$work/outside" -B "$folder" "$hint" >/dev/null
    as_user cmake --build "$folder" >/dev/null
    expect "$1 bits: hit" as_user "$folder/client" "$shader" "$folder/b"
    cmp "$folder/a" "$folder/b"

    local manifest=$prefix/share/vulkan/implicit_layer.d/VkLayer_spvd.$1.json layer library
    layer=${manifest%/*}/$(sed -n 's/.*"library_path": "\(.*\)".*/\1/p' "$manifest")
    as_user cc "${options[@]}" -o "$folder/load_layer" "$work/outside/load_layer.c"
    as_user "$folder/load_layer" "$layer"
    for library in "$layer" "$2/libspvd.so"; do
        [[ $(objdump -p "$library" | awk '$1 == "NEEDED" && $2 !~ /^ld-/ { print $2 }') == \
            libc.so.6 ]] || die "$library needs more than libc"
    done
}

mkdir -p "$work/game/bin"
cp "$build/bin/layer-app" "$work/game/bin"
cp -r "$build/shaders" "$work/game"
cp -r tests/install/outside "$work"
install_both
check_package

for prefix in "$work/root/usr" "$work/local"; do
    home=$(mktemp -d "$work/home-XXX")
    check_main_job
    if [[ $(uname -m) == x86_64 ]]; then
        check_clients 32 "$prefix/lib32" miss
        check_clients 64 "$prefix/lib" hit
        cmp "$home/32/a" "$home/64/a"
    else
        check_clients 64 "$prefix/lib" miss
    fi
    as_user spvctl stop
    home=
    echo "${prefix#"$work"/}: the main job and the outside programs work, $SECONDS s in"
done
