# shellcheck shell=bash
# Tools that apt does not have, downloaded once into $SPECTRAD_CACHE.

# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/../scripts/setup.sh"

cuda_12=$SPECTRAD_CACHE/cuda-12.4

# cached FOLDER RECIPE COMMAND...: runs the command to fill the folder, unless it has finished for this recipe before.
cached() {
    local folder=$1 recipe=$2
    shift 2
    mkdir -p "$SPECTRAD_CACHE"
    (
        flock 9
        [ "$(cat "$folder/.recipe" 2>/dev/null)" != "$recipe" ] || exit 0
        say "Making $folder"
        rm -rf "$folder"
        "$@"
        echo "$recipe" >"$folder/.recipe"
    ) 9>"$folder.lock"
}

create_conda_prefix() {
    has_command micromamba || die "this lane takes compilers from conda-forge and needs micromamba on the" \
        "PATH; see https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html"
    micromamba create --quiet --yes --override-channels --channel conda-forge --prefix "$@"
}

# conda_prefix FOLDER PACKAGE...
conda_prefix() { cached "$1" "${*:2}" create_conda_prefix "$@"; }

# The release for which Debian has arm64 libraries. Its nvcc knows both sm_62 and sm_87.
need_cuda_12() {
    conda_prefix "$cuda_12" cuda-version=12.4 cuda-nvcc-impl cuda-cudart-dev cuda-cudart-static libcufft-dev \
        cuda-cuobjdump
}

# The release whose defaults the preset has.
need_librosa() {
    librosa=$SPECTRAD_CACHE/librosa-0.11
    conda_prefix "$librosa" librosa=0.11 pysoundfile pytest pyzmq
}
