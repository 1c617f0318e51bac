# shellcheck shell=bash
# shellcheck disable=SC2034  # Its variables are for the scripts that source it.
# Sourced by every script: finds or installs the tools, and builds the plugin for one LLVM version.
#
# A script that sets may_install=yes first has missing packages installed. The others only say what
# to install, since they may run inside somebody else's build.

set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
target_root=$(realpath -m "${CARGO_TARGET_DIR:-$root/target}")
cache=${XDG_CACHE_HOME:-$HOME/.cache}/polytile
# The default comes first.
supported_versions=(22 23 19 18)
declare -A prefix_variables=(
    [23]=LLVM_SYS_231_PREFIX [22]=LLVM_SYS_221_PREFIX [19]=LLVM_SYS_191_PREFIX [18]=LLVM_SYS_180_PREFIX
)
may_install=${may_install:-no}

say() { printf '== %s\n' "$*" >&2; }

fail() {
    printf 'error: %s\n' "$*" >&2
    exit 1
}

crate_version() { sed -n 's/^version = "\(.*\)"$/\1/p' "$root/Cargo.toml"; }

as_root() { if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi; }

refresh_apt() {
    if [ "$may_install" = yes ] && [ -z "${apt_is_fresh:-}" ]; then
        as_root apt-get update -qq >&2 || say "apt-get update failed; going on with the lists at hand"
        apt_is_fresh=yes
    fi
}

is_installed() { [ "$(dpkg-query -W -f '${db:Status-Status}' "$1" 2> /dev/null)" = installed ]; }

apt_offers() {
    command -v apt-get > /dev/null || return 1
    is_installed "$1" && return
    refresh_apt
    [[ $(LC_ALL=C apt-cache policy "$1") == *"Candidate: "[0-9]* ]]
}

install_packages() {
    if [ "$may_install" = no ] || ! command -v apt-get > /dev/null; then
        fail "missing (by their Debian and Ubuntu names): $*. Install them and run this again."
    fi
    say "missing: $*. Installing with apt-get."
    refresh_apt
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-remove --no-install-recommends "$@" >&2
}

require_packages() {
    local package missing=()
    for package; do is_installed "$package" || missing+=("$package"); done
    [ ${#missing[@]} = 0 ] || install_packages "${missing[@]}"
}

# Each argument is COMMAND, or COMMAND:PACKAGE where the names differ.
require_commands() {
    local entry missing=()
    for entry; do command -v "${entry%%:*}" > /dev/null || missing+=("${entry##*:}"); done
    [ ${#missing[@]} = 0 ] || install_packages "${missing[@]}"
}

require_build_tools() {
    # isl builds with the autotools.
    require_commands g++ make autoconf automake libtoolize:libtool pkg-config
    PATH=$PATH:$HOME/.cargo/bin
    command -v cargo > /dev/null && return
    # The package called cargo is too old on most releases.
    if apt_offers rustup; then
        install_packages rustup ca-certificates
        rustup default stable
    elif apt_offers cargo-web; then
        install_packages cargo-web rustc-web ca-certificates
    else
        fail "Rust is missing. Install it with rustup and run this again."
    fi
}

# Makes lit, ruff and mypy available in $python_tools, at the versions of requirements.txt.
require_python_tools() {
    local environment=$cache/python
    python_tools=$environment/bin
    cmp -s "$root/scripts/requirements.txt" "$environment/requirements.txt" && return
    require_commands python3
    python3 -c 'import ensurepip' 2> /dev/null || install_packages python3-venv
    say "missing: lit, ruff and mypy. Installing with pip into $environment."
    python3 -m venv --clear "$environment"
    "$python_tools/pip" install --quiet --disable-pip-version-check -r "$root/scripts/requirements.txt"
    cp "$root/scripts/requirements.txt" "$environment/"
}

# Prints the directory where this version of LLVM is installed, or fails.
find_llvm() {
    local variable=${prefix_variables[$1]} candidate
    if [ -n "${!variable:-}" ]; then
        echo "${!variable}"
        return
    fi
    for candidate in "llvm-config-$1" llvm-config "$cache/llvm$1/bin/llvm-config"; do
        if [[ $("$candidate" --version 2> /dev/null) == "$1".* ]]; then
            "$candidate" --prefix
            return
        fi
    done
    return 1
}

# Sets $versions to the arguments. Without any, to the first version that is here or can be had.
choose_versions() {
    local version
    for version; do
        [[ " ${supported_versions[*]} " == *" $version "* ]] ||
            fail "LLVM '$version' is not supported; choose from ${supported_versions[*]}"
    done
    versions=("$@")
    [ $# = 0 ] || return 0
    versions=("${supported_versions[0]}")
    for version in "${supported_versions[@]}"; do
        if find_llvm "$version" > /dev/null || { [ "$may_install" = yes ] && apt_offers "llvm-$version-dev"; }; then
            versions=("$version")
            return
        fi
    done
}

conda_offers() {
    command -v micromamba > /dev/null &&
        micromamba create --dry-run --quiet --name probe --override-channels -c conda-forge "$1" > /dev/null 2>&1
}

debian_mirror() {
    command -v apt-get > /dev/null || return 1
    # shellcheck disable=SC2016  # It is apt that fills this in.
    apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | grep -m 1 .
}

# Unpacks an LLVM of Debian unstable into the cache, with the newer C library that it runs on. The
# system's own packages stay as they are.
unpack_unstable_llvm() (
    version=$1 tree=$cache/unstable$1
    require_commands patchelf
    work=$(mktemp -d)
    trap 'rm -rf "$work"' EXIT
    chmod 755 "$work"
    mkdir -p "$work/lists/partial" "$work/archives/partial" "$tree"
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $(debian_mirror) unstable main" > "$work/sources.list"
    apt=(apt-get -qq -o Dir::Etc::sourcelist="$work/sources.list" -o Dir::Etc::sourceparts=-
        -o Dir::State::lists="$work/lists" -o Dir::State::status=/dev/null -o Dir::Cache="$work" -o Debug::NoLocking=1)
    "${apt[@]}" update
    "${apt[@]}" install --yes --download-only --no-install-recommends \
        "llvm-$version-dev" "llvm-$version-tools" "clang-$version" "lld-$version" "libclang-rt-$version-dev"
    for package in "$work"/archives/*.deb; do dpkg-deb --extract "$package" "$tree"; done
    libraries=$tree/usr/lib/$(uname -m)-linux-gnu prefix=$tree/usr/lib/llvm-$version
    # A library with a search path of its own would not use its program's.
    patchelf --remove-rpath "$libraries"/{libLLVM,libclang-cpp}.so.*
    for tool in "$prefix"/bin/*; do
        if [ ! -L "$tool" ] && patchelf --print-interpreter "$tool" > /dev/null 2>&1; then
            patchelf --set-interpreter "$libraries"/ld-linux-*.so.? --force-rpath --set-rpath "$libraries:$prefix/lib" "$tool"
        fi
    done
    # For other programs that link this LLVM.
    printf '#!/bin/bash\nexec %q --library-path %q "$@"\n' "$libraries"/ld-linux-*.so.? "$libraries" |
        install -m 755 /dev/stdin "$prefix/runner"
    ln -sfn "$prefix" "$cache/llvm$version"
)

# Installs what is missing of LLVM and clang, unless the user has an installation of their own.
require_llvm() {
    local version=$1 variable=${prefix_variables[$1]} found
    [ -z "${!variable:-}" ] || return 0
    found=$(find_llvm "$version" || true)
    if [ -n "$found" ] && [ "$found" != "/usr/lib/llvm-$version" ]; then
        return
    elif apt_offers "llvm-$version-dev"; then
        require_packages "llvm-$version-dev" "clang-$version"
    elif conda_offers "llvmdev=$version"; then
        say "missing: LLVM $version, which apt does not offer. Installing from conda-forge into $cache."
        local platform=linux-64
        [ "$(uname -m)" = x86_64 ] || platform=linux-$(uname -m)
        # An older clang cannot parse the newest C++ library's headers.
        micromamba create --yes --quiet --prefix "$cache/llvm$version" --override-channels -c conda-forge \
            "llvmdev=$version" "clangxx=$version" "lld=$version" "compiler-rt=$version" \
            "libstdcxx-devel_$platform=13" "libgcc-devel_$platform=13" >&2
    elif debian_mirror > /dev/null; then
        say "missing: LLVM $version, which this release lacks. Unpacking Debian unstable's into $cache."
        unpack_unstable_llvm "$version" >&2
    else
        fail "LLVM $version is missing and apt does not offer it. Add LLVM's own apt repository, or install" \
            "micromamba so that it can come from conda-forge, or set $variable to an installation."
    fi
}

# Points $llvm_prefix, $target, $plugin and run_cargo at one version.
select_llvm() {
    llvm_version=$1
    llvm_prefix=$(find_llvm "$1") ||
        fail "LLVM $1 is missing. Install llvm-$1-dev, or set ${prefix_variables[$1]} to an installation."
    # Every feature builds a library of the same name.
    target=$target_root
    [ "$1" = "${supported_versions[0]}" ] || target=$target_root/llvm$1
    plugin=$target/release/libpolytile.so
}

# run_cargo SUBCOMMAND [ARGUMENT...], in the release profile, for the selected version.
run_cargo() (
    cd "$root"
    # Setting the variable needlessly would make cargo rebuild after each plain `cargo build`.
    command -v "llvm-config-$llvm_version" > /dev/null || export "${prefix_variables[$llvm_version]}=$llvm_prefix"
    # Naming the default feature would likewise count as another build.
    features=()
    [ "$llvm_version" = "${supported_versions[0]}" ] || features=(--no-default-features --features "llvm$llvm_version")
    CONFIG_SITE=$root/.cargo/isl.site CARGO_TARGET_DIR=$target cargo "$1" --release "${features[@]}" "${@:2}"
)

build_plugin() {
    select_llvm "$1"
    say "building ${plugin#"$root"/} for LLVM $1"
    run_cargo build
}
