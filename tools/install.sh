# shellcheck shell=bash
# Installing what is missing, for ./dev and .ci/run.

die() {
    echo "${0##*/}: $*" >&2
    exit 1
}

# install_debian PACKAGE...
install_debian() {
    if ! command -v dpkg-query >/dev/null; then
        echo "This is not Debian. Make sure that the equivalents of these are installed: $*" >&2
        return
    fi
    local package missing=() as_root=()
    for package in "$@"; do
        if [[ $(dpkg-query -W -f '${db:Status-Abbrev}' "$package" 2>/dev/null) != *ii* ]]; then
            missing+=("$package")
        fi
    done
    ((${#missing[@]})) || return 0

    if ((EUID != 0)); then
        command -v sudo >/dev/null || die "install these as root first: ${missing[*]}"
        as_root=(sudo)
    fi
    echo "Installing ${missing[*]}"
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq -y --no-install-recommends "${missing[@]}"
}

find_conda() {
    command -v micromamba || command -v mamba || command -v conda || true
}

# install_conda PREFIX PACKAGE...
install_conda() {
    local prefix=$1
    shift
    # A prefix cannot be moved, so its path is a part of what must match.
    if [[ -f $prefix/.installed && $(<"$prefix/.installed") == "$prefix $*" ]]; then
        return
    fi
    echo "Installing into $prefix: $*"
    rm -rf "$prefix"
    "$(find_conda)" create --yes --quiet --prefix "$prefix" --override-channels \
        --channel conda-forge "$@" ||
        die "conda-forge's packages did not install; ./dev --system does without them"
    echo "$prefix $*" >"$prefix/.installed"
}
