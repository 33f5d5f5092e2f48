#include <algorithm>

#include "dsp/cuda/kernels.hpp"
#include "dsp/cuda/runtime.hpp"
#include "dsp/cuda/team_fft.cuh"

namespace spectrad {
namespace {

constexpr int cross_side = 4;
constexpr int cross_bins = 16;
constexpr int cross_squares = 4;  ///< Along each side of a block.

/// A thread sums one bin of a square of pairs, and so uses each load several times. A block shares its loads
/// through the cache.
__global__ void __launch_bounds__(cross_bins * cross_squares * cross_squares, resident_blocks(3))
    cross_kernel(const CrossOp op) {
    const int bin = blockIdx.x * cross_bins + threadIdx.x;
    const int first = (blockIdx.y * cross_squares + threadIdx.z) * cross_side;
    const int second = (blockIdx.z * cross_squares + threadIdx.y) * cross_side;
    if (second < first || second >= op.channels) return;

    Complex sums[cross_side][cross_side] = {};
    const Complex* phases = op.phases.data + min(bin, op.bins() - 1);
#pragma unroll 4
    for (int frame = 0; frame < op.frames; ++frame, phases += op.channels * op.bins()) {
        // The edges are clamped, and their sums not stored.
        const auto phase = [&](int channel) {
            return read_only(settled(phases) + min(channel, op.channels - 1) * op.bins());
        };
        Complex a[cross_side];
        Complex b[cross_side];
#pragma unroll
        for (int at = 0; at < cross_side; ++at) {
            a[at] = phase(first + at);
            b[at] = phase(second + at);
        }
#pragma unroll
        for (int at = 0; at < cross_side * cross_side; ++at) {
            add_cross(sums[at / cross_side][at % cross_side], a[at / cross_side], b[at % cross_side]);
        }
    }

    if (bin >= op.sums.stride) return;
    const float sign = bin < op.bins() ? CrossOp::sign(bin) : 0;
    const int columns = gridDim.x * cross_bins;
    const int paddings = op.is_first ? (op.sums.stride - 1 - bin) / columns : 0;
#pragma unroll
    for (int row = 0; row < cross_side; ++row) {
        const int channel = first + row;
        Complex* total = op.sums.row(first_pair(channel, op.channels) + max(second - channel - 1, 0)) + bin;
#pragma unroll
        for (int column = 0; column < cross_side; ++column) {
            if (second + column <= channel || second + column >= op.channels) continue;
            const Complex before = op.is_first ? Complex{0, 0} : *total;
            *total = {before.re + sign * sums[row][column].re, before.im + sign * sums[row][column].im};
#pragma unroll 1
            for (int padding = paddings * columns; padding > 0; padding -= columns) total[padding] = {0, 0};
            total += op.sums.stride;
        }
    }
}

constexpr int directions_each = 8;
constexpr int correlating_teams = 8;  ///< Of a block, at most.

/// What a block keeps of each of its pairs, in shared memory. A piece is loaded in two parts.
template <int size>
struct PairMemory {
    float4* low_terms;
    float2* high_terms;
    float* scratch;

    __host__ __device__ static int floats(int reach) { return 12 * reach + TeamFft<size>::scratch_floats; }

    __device__ PairMemory(float4* memory, int team, int reach)
        : low_terms(memory + team * (floats(reach) / 4)),
          high_terms(reinterpret_cast<float2*>(low_terms + 2 * reach)),
          scratch(reinterpret_cast<float*>(high_terms + 2 * reach)) {}

    __device__ SplinePiece piece(int index) const {
        const float4 low = low_terms[index];
        const float2 high = high_terms[index];
        return {{low.x, low.y, low.z, low.w, high.x, high.y}};
    }
};

/// The inverse FFT of a spectrum is the forward one of its real part plus its imaginary, with their parts added again.
template <int size>
__device__ __forceinline__ void correlate(const CorrelateOp& op, int pair, const PairMemory<size>& memory) {
    using Fft = TeamFft<size>;
    Fft fft;
    const Complex* bins = settled(op.crosses.row(pair));
#pragma unroll
    for (int at = 0; at < Fft::share; ++at) {
        const bool is_mirror = Fft::later(at) >= size / 2;
        const int index = Fft::first_sample() + Fft::later(at);
        const int bin = is_mirror ? size - index : index;
        const bool may_count = is_mirror ? Fft::later(at) >= size / 4 * 3 - 1 : Fft::later(at) <= size / 4;
        const Complex value = may_count && bin < op.crosses.stride ? read_only(bins + bin) : Complex{0, 0};
        fft.samples[at] = is_mirror ? value.re - value.im : value.re + value.im;
    }
    fft.transform(op.twiddles, memory.scratch);

    const int reach = op.lookups.reach + 2;
    fft.each_bin([&](int bin, const Complex& value) {
        const int lag = size / 2 - bin;
        if (lag > reach) return;
        memory.scratch[reach - lag] = value.re + value.im;
        memory.scratch[reach + lag] = value.re - value.im;
    });
    __syncwarp();
    for (int index = Fft::member(); index < 2 * op.lookups.reach; index += Fft::team) {
        const SplinePiece piece = SplinePiece::of([&](int at) { return memory.scratch[index + at]; });
        const float* terms = &piece.terms[0];
        memory.low_terms[index] = {terms[0], terms[1], terms[2], terms[3]};
        memory.high_terms[index] = {terms[4], terms[5]};
    }
}

/// Each team makes the pieces of one pair, and then the block looks all of those up for every direction.
template <int size>
__global__ void __launch_bounds__(correlating_teams* team_size(size), resident_blocks(2))
    correlate_kernel(const CorrelateOp op) {
    extern __shared__ float4 pair_memory[];
    const Lookups& lookups = op.lookups;
    const int teams = blockDim.x / TeamFft<size>::team;
    const int own_team = TeamFft<size>::team_in_block();
    float* out = op.out + blockIdx.x * lookups.directions;
    for (int first_pair = blockIdx.x * teams; first_pair < lookups.pairs; first_pair += gridDim.x * teams) {
        correlate<size>(op, min(first_pair + own_team, lookups.pairs - 1), {pair_memory, own_team, lookups.reach});
        __syncthreads();
        for (int first = threadIdx.x; first < lookups.directions; first += directions_each * blockDim.x) {
            Vector3 bearings[directions_each];
            float sums[directions_each];
#pragma unroll
            for (int at = 0; at < directions_each; ++at) {
                const int direction = min(first + at * static_cast<int>(blockDim.x), lookups.directions - 1);
                bearings[at] = lookups.bearing(direction);
                sums[at] = first_pair < gridDim.x * teams || first + at * blockDim.x >= lookups.directions
                               ? 0
                               : out[direction];
            }
#pragma unroll 2
            for (int team = 0; team < min(teams, lookups.pairs - first_pair); ++team) {
                const Vector3 baseline = lookups.baselines[first_pair + team];
                const PairMemory<size> memory{pair_memory, team, lookups.reach};
#pragma unroll
                for (int at = 0; at < directions_each; ++at) {
                    const Lookups::Place place = lookups.place_of(baseline, bearings[at]);
                    sums[at] += memory.piece(place.piece).at(place.from_middle);
                }
            }
#pragma unroll
            for (int at = 0; at < directions_each; ++at) {
                if (first + at * blockDim.x < lookups.directions) out[first + at * blockDim.x] = sums[at];
            }
        }
        __syncthreads();
    }
}

template <int size>
void launch_correlating(cudaStream_t stream, const CorrelateOp& op) {
    const int pair_bytes = sizeof(float) * PairMemory<size>::floats(op.lookups.reach);
    int teams = correlating_teams;
    while (teams * pair_bytes > shared_limit_bytes()) teams /= 2;
    static const cudaError_t allowed = cudaFuncSetAttribute(
        correlate_kernel<size>, cudaFuncAttributeMaxDynamicSharedMemorySize, true_shared_limit_bytes());
    check_cuda(allowed, "give the correlating kernel its shared memory");
    const int blocks = std::min(divide_up(op.lookups.pairs, teams), op.count);
    correlate_kernel<size><<<blocks, teams * team_size(size), teams * pair_bytes, stream>>>(op);
    check_cuda(cudaGetLastError(), "launch the correlating kernel");
}

}  // namespace

void launch(cudaStream_t stream, const CrossOp& op) {
    const int side = divide_up(op.channels, cross_side * cross_squares);
    const dim3 grid(divide_up(op.bins(), cross_bins), side, side);
    cross_kernel<<<grid, dim3(cross_bins, cross_squares, cross_squares), 0, stream>>>(op);
    check_cuda(cudaGetLastError(), "launch the cross-spectrum kernel");
}

void launch(cudaStream_t stream, const CorrelateOp& op) {
    switch (op.lookups.size) {
        case 512: return launch_correlating<512>(stream, op);
        case 1024: return launch_correlating<1024>(stream, op);
        default: return launch_correlating<2048>(stream, op);
    }
}

}  // namespace spectrad
