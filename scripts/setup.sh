# shellcheck shell=bash
# Takes a fresh Debian, Ubuntu or JetPack machine to a finished build. Shared by demo, test and the CI lanes.

# shellcheck source=scripts/lib.sh
source "$(dirname "${BASH_SOURCE[0]}")/lib.sh"

readonly oldest_cmake=3.22
readonly oldest_python_for_commands=3.8  # As in tests/CMakeLists.txt, which skips tests/commands with an older one.
readonly kb_per_build_job=1000000

program_packages=(ca-certificates dpkg-dev file g++ make pkg-config  # cpack needs dpkg-dev and file.
    libasound2-dev libexpat1-dev libfftw3-dev libmicrohttpd-dev libmosquitto-dev libpulse-dev libsndfile1-dev
    libsqlite3-dev libsystemd-dev libzmq3-dev)
test_packages=(python3-numpy python3-pytest python3-scipy)
# Not mosquitto, whose package starts a broker. The tests of MQTT are skipped without it.
command_test_packages=(faketime ffmpeg iproute2 openssl python3-ephem python3-matplotlib python3-paho-mqtt
    python3-soundfile python3-yaml python3-zmq)
# CMake fetches a pinned release of any of these that is absent or too old.
fetchable_program_packages=(cppzmq-dev libcli11-dev libfmt-dev libspdlog-dev libyaml-cpp-dev nlohmann-json3-dev)
fetchable_test_packages=(libgtest-dev)

# is_at_least VERSION OLDEST
is_at_least() { printf '%s\n' "$2" "$1" | sort --version-sort --check=quiet; }

cmake_version() { "$1" --version 2>/dev/null | sed -n 's/^cmake version //p'; }

# Puts a new enough CMake first on the PATH. pip and snap install theirs where the PATH may not reach, or reaches last.
find_cmake() {
    local candidate
    for candidate in cmake "$HOME/.local/bin/cmake" /snap/bin/cmake; do
        is_at_least "$(cmake_version "$candidate")" $oldest_cmake || continue
        [ "$candidate" = cmake ] || PATH=$(dirname "$candidate"):$PATH
        return 0
    done
    return 1
}

require_cmake() {
    find_cmake && return
    if has_command apt-get; then install_packages cmake; fi
    find_cmake && return
    die "spectrad needs CMake $oldest_cmake or newer, and this machine has $(cmake_version cmake | grep . || echo none).
Install a newer one beside it with pip, then run this again:
    sudo apt-get install python3-pip && python3 -m pip install --user -U pip && python3 -m pip install --user 'cmake<4'"
}

has_old_python() {
    is_installed python3 && ! is_at_least "$(dpkg-query -W -f '${Version}' python3)" $oldest_python_for_commands
}

# install_fetchable NAME...: installs those that apt offers, and leaves the others to CMake.
install_fetchable() {
    local name missing=() offered=() absent=()
    for name in "$@"; do is_installed "$name" || missing+=("$name"); done
    if [ ${#missing[@]} -gt 0 ] && [ -z "$(apt-get indextargets)" ]; then
        say "Fetching apt's package lists, to look for: ${missing[*]}"
        refresh_package_lists
    fi
    for name in "${missing[@]}"; do
        if is_offered "$name"; then offered+=("$name"); else absent+=("$name"); fi
    done
    [ ${#absent[@]} = 0 ] || say "apt does not offer ${absent[*]}; CMake will download what it needs of them"
    install_packages "${offered[@]}"
}

# set_up program|tests: installs what is missing to build the program, or to build and run the tests too.
set_up() {
    local required=("${program_packages[@]}") fetchable=("${fetchable_program_packages[@]}")
    if [ "$1" = tests ]; then
        required+=("${test_packages[@]}")
        has_old_python || required+=("${command_test_packages[@]}")
        fetchable+=("${fetchable_test_packages[@]}")
    fi
    require_cmake
    if has_command apt-get; then
        install_packages "${required[@]}"
        install_fetchable "${fetchable[@]}"
    else
        say "There is no apt-get, so nothing is installed. The build needs the equivalents of: ${required[*]}"
    fi
}

# build_jobs MEMINFO: a job for each core, as far as free memory allows. A 4 GB board has more cores than that.
build_jobs() {
    local cores jobs
    cores=$(nproc)
    jobs=$(($(awk '$1 == "MemAvailable:" { print $2 }' "$1") / kb_per_build_job))
    echo "${CMAKE_BUILD_PARALLEL_LEVEL:-$((jobs < 1 ? 1 : jobs < cores ? jobs : cores))}"
}

# configure PRESET [CMAKE_OPTION...], with $SPECTRAD_CMAKE_ARGS added.
configure() {
    local extra
    read -ra extra <<<"${SPECTRAD_CMAKE_ARGS-}"
    cmake --preset "$@" "${extra[@]}" >&2
}

# build PRESET [BUILD_OPTION...]
build() {
    local jobs
    jobs=$(build_jobs /proc/meminfo)
    say "Building, $jobs at a time"
    cmake --build --preset "$@" --parallel "$jobs" >&2
}

# repeat_gpu_warning BUILD_FOLDER: says again what CMake said, if it left a Jetson's GPU unused.
repeat_gpu_warning() {
    [ ! -f "$1/gpu-warning.txt" ] || printf '\nwarning: %s\n' "$(cat "$1/gpu-warning.txt")" >&2
}

# build_program [CMAKE_OPTION...]: builds build/spectrad alone. A folder that already has the tests keeps them.
# shellcheck disable=SC2120  # Most callers have none.
build_program() {
    local tests=OFF
    if grep -qs '^SPECTRAD_TESTS:.*=ON$' build/CMakeCache.txt; then tests=ON; fi
    configure default -DSPECTRAD_TESTS=$tests "$@"
    build default --target spectrad
}
