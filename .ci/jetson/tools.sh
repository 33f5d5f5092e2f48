# shellcheck shell=bash
# What the kernels, orin, tx2 and variants lanes share.

# shellcheck source=.ci/downloads.sh
source "$(dirname "${BASH_SOURCE[0]}")/../downloads.sh"
# shellcheck source=.ci/checks/expect.sh
source .ci/checks/expect.sh
# shellcheck source=scripts/debian.sh
source scripts/debian.sh

export CMAKE_GENERATOR=Ninja CMAKE_BUILD_PARALLEL_LEVEL
CMAKE_BUILD_PARALLEL_LEVEL=$(build_jobs /proc/meminfo)
unset JETSON_SYSROOT JETSON_CXX JETSON_NVCC CUDAARCHS CUDACXX  # A contributor's own board is not the lanes' business.

debian_sysroot=$SPECTRAD_CACHE/debian-sysroot
library_sources=$SPECTRAD_CACHE/library-sources

need_cross_tools() {
    install_packages cmake ninja-build pkg-config g++ g++-aarch64-linux-gnu qemu-user debian-archive-keyring
    need_cuda_12
    cached "$debian_sysroot" "$(cat scripts/make-sysroot scripts/debian.sh | cksum)" \
        scripts/make-sysroot "$debian_sysroot" --debian "$cuda_12"
}

unpack_library_sources() {
    local entry name architecture
    architecture=$(dpkg --print-architecture)
    debian_update $debian_suite "$architecture" main deb-src
    for entry in CLI11=cli11 NLOHMANN_JSON=nlohmann-json3 FMT=fmtlib SPDLOG=spdlog YAML-CPP=yaml-cpp \
        GOOGLETEST=googletest; do
        name=${entry%=*}
        mkdir -p "$library_sources/$name"
        (cd "$library_sources" && debian_apt $debian_suite "$architecture" source --download-only "${entry#*=}")
        tar -xf "$library_sources/${entry#*=}_"*.orig.tar.?z -C "$library_sources/$name" --strip-components=1
    done
    # The build uses nothing of cppzmq but its headers.
    debian_unpack $debian_suite "$architecture" "$library_sources/cppzmq-dev" cppzmq-dev
    ln -s cppzmq-dev/usr/include "$library_sources/CPPZMQ"
}

# Sets `local_sources` to the CMake options that stand in for every download. The releases that
# cmake/Dependencies.cmake pins are Debian 12's, so its source packages hold them.
need_library_sources() {
    local name
    install_packages debian-archive-keyring xz-utils
    cached "$library_sources" "$debian_suite $(declare -f unpack_library_sources | cksum)" unpack_library_sources
    local_sources=(-DFETCHCONTENT_FULLY_DISCONNECTED=ON)
    for name in CLI11 NLOHMANN_JSON CPPZMQ FMT SPDLOG YAML-CPP GOOGLETEST; do
        local_sources+=("-DFETCHCONTENT_SOURCE_DIR_$name=$library_sources/$name")
    done
}

# run_tests BUILD_FOLDER [CTEST_OPTION...]: all but those that measure the machine.
run_tests() { ctest --test-dir "$1" --label-exclude native --no-tests=error --output-on-failure "${@:2}"; }

# expect_message STATUS PATTERN COMMAND...: as expect_status and expect_output, for text that CMake has wrapped.
expect_message() {
    expect_status "$1" "${@:3}"
    output=$(tr -s '\n ' ' ' <<<"$output")
    expect_output "$2"
}

# write_program FILE TEXT: a shell script that stands in for a tool.
write_program() {
    printf '#!/bin/sh\n%s\n' "$2" >"$1"
    chmod +x "$1"
}

# Sets `scratch` to a folder that goes when the script ends. It is in the cache, so that it can hold hard links to it.
make_scratch() {
    scratch=$(mktemp -d "$SPECTRAD_CACHE/scratch.XXXXXX")
    trap 'rm -rf "$scratch"' EXIT
}
