# shellcheck shell=bash
# Shared by the scripts and the CI lanes. Sourcing it moves to the root of the checkout.

set -euo pipefail
script_path=$(realpath -- "$0")
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Downloads and toolchains live outside the checkout, so that every clone shares them.
export SPECTRAD_CACHE=${SPECTRAD_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/spectrad}

say() { printf '==> %s\n' "$*" >&2; }

die() {
    printf 'error: %s\n' "$*" >&2
    exit 1
}

# Prints the comment at the top of the running script.
usage() { sed -n '2,/^$/s/^# //p' "$script_path"; }

has_command() { command -v "$1" >/dev/null; }

as_root() {
    if [ "$(id -u)" = 0 ]; then
        "$@"
    else
        has_command sudo || die "there is no sudo here; run this as root, then try again: $*"
        sudo "$@"
    fi
}

is_installed() { [ "$(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null)" = installed ]; }

is_offered() { [[ $(LC_ALL=C apt-cache policy "$1") =~ Candidate:\ [0-9] ]]; }

# Once per script. One broken source, which is common on a board, must not stop an install from the others.
refresh_package_lists() {
    [ -z "${lists_are_fresh-}" ] || return 0
    lists_are_fresh=yes
    as_root apt-get update -qq >&2 || say "apt-get update failed; going on with the lists that it has"
}

# install_packages NAME...: installs whichever are missing, saying so first.
install_packages() {
    local name missing=()
    for name in "$@"; do is_installed "$name" || missing+=("$name"); done
    [ ${#missing[@]} -gt 0 ] || return 0
    say "Installing with apt-get: ${missing[*]}"
    refresh_package_lists
    for name in "${missing[@]}"; do
        is_offered "$name" ||
            die "apt offers no $name. Check the network and apt's sources (on Ubuntu, enable universe)."
    done
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
        -o DPkg::Lock::Timeout=300 "${missing[@]}" >&2
}
