// A block inverts one plane in shared memory. Its R x C reals are taken as R x C/2 complex points, and these are held
// with their parts swapped, which turns a forward FFT into the inverse.

#include <algorithm>

#include "dsp/cuda/kernels.hpp"
#include "dsp/cuda/loads.cuh"
#include "dsp/cuda/runtime.hpp"
#include "dsp/cuda/small_fft.cuh"
#include "dsp/cuda/warp.cuh"

namespace spectrad {
namespace {

constexpr int points_per_thread = 16;
constexpr int resident_threads = 1024;  ///< On one multiprocessor.

constexpr bool is_plane_side(std::int64_t side) {
    return side == 32 || side == 64 || side == 128;
}

/// The plane, and the roots of unity for its longer side.
constexpr std::int64_t plane_bytes(std::int64_t rows, std::int64_t columns) {
    return sizeof(Complex) * (rows * (columns / 2 + 1) + (rows > columns ? rows : columns));
}

template <int rows, int columns>
struct Plane {
    static constexpr int width = columns / 2;
    static constexpr int pitch = width + 1;  ///< Odd, so that a column lies in every bank.
    static constexpr int threads = rows * width / points_per_thread;
    /// For the budget of registers. An Orin holds only 16 blocks, however small.
    static constexpr int bound = threads < resident_threads / 16 ? resident_threads / 16 : threads;
    static constexpr int root_count = rows > columns ? rows : columns;

    Complex* points;
    Complex* roots;

    /// exp(−2πi·step/cycle)
    template <int cycle>
    __device__ Complex root(int step) const {
        return roots[step * (root_count / cycle)];
    }

    __device__ void fill_roots() const {
        for (int step = threadIdx.x; step < root_count; step += threads) {
            sincospif(-2.0F * step / root_count, &roots[step].im, &roots[step].re);
        }
    }

    /// Bins (r, k) and (−r, C/2 − k) make the points of those two places. `bin(index)` reads the spectrum.
    template <typename Bin>
    __device__ __forceinline__ void tangle(Bin bin) const {
        constexpr int pairs = (rows / 2 + 1) * pitch;
        constexpr int loads = (pairs + threads - 1) / threads;
        const auto mirror_of = [](int index) { return (rows - index / pitch) % rows * pitch + width - index % pitch; };
        Complex own[loads];
        Complex mirror[loads];
#pragma unroll
        for (int load = 0; load < loads; ++load) {
            const int index = min(static_cast<int>(threadIdx.x) + load * threads, pairs - 1);
            own[load] = bin(index);
            mirror[load] = bin(mirror_of(index));
        }
        __syncthreads();  // The roots are there, and the last plane is out.
#pragma unroll
        for (int load = 0; load < loads; ++load) {
            const int index = threadIdx.x + load * threads;
            if (index >= pairs) break;
            const Complex turn = root<columns>(index % pitch);
            const Complex even{own[load].re + mirror[load].re, own[load].im - mirror[load].im};
            const Complex odd =
                times({own[load].re - mirror[load].re, own[load].im + mirror[load].im}, {turn.re, -turn.im});
            points[index] = {even.im + odd.re, even.re - odd.im};
            if (mirror_of(index) >= pairs) points[mirror_of(index)] = {odd.re - even.im, even.re + odd.im};
        }
    }

    /// An FFT of each line, as size/8 by 8 points. Neighbouring threads take neighbouring lines.
    template <int size, int stride, int lines, int line_stride>
    __device__ __forceinline__ void transform() const {
        constexpr int radix = size / 8;
        constexpr int threads_on_line = threads / lines;
        Complex* line = points + threadIdx.x % lines * line_stride;
        const int member = threadIdx.x / lines;
        Complex values[points_per_thread];

        __syncthreads();
#pragma unroll
        for (int turn = 0; turn < points_per_thread / radix; ++turn) {
            const int first = member + turn * threads_on_line;
            small_fft<radix>(line + first * stride, 8 * stride, values, 1);
#pragma unroll
            for (int at = 0; at < radix; ++at) {
                line[(first + 8 * at) * stride] = at == 0 ? values[0] : times(values[at], root<size>(first * at));
            }
        }
        __syncthreads();
#pragma unroll
        for (int turn = 0; turn < 2; ++turn) {
            small_fft<8>(line + 8 * (member + turn * threads_on_line) * stride, stride, values + turn, 2);
        }
        __syncthreads();
#pragma unroll
        for (int at = 0; at < points_per_thread; ++at) line[(member + at * threads_on_line) * stride] = values[at];
    }

    __device__ void crop(const PlanesOp& op, float* out) const {
        const auto* reals = reinterpret_cast<const float*>(points + op.first_row * pitch);
        const auto kept_rows = static_cast<int>(op.size.row);
        const auto kept_columns = static_cast<int>(op.size.column);
        for (int column = threadIdx.x % warp_size; column < kept_columns; column += warp_size) {
#pragma unroll 4
            for (int row = threadIdx.x / warp_size; row < kept_rows; row += threads / warp_size) {
                out[row * op.strides.row + column * op.strides.column] =
                    reals[2 * pitch * row + ((op.first_column + column) ^ 1)];
            }
        }
    }
};

template <int rows, int columns>
__global__ void __launch_bounds__(Plane<rows, columns>::bound, resident_threads / Plane<rows, columns>::bound)
    planes_kernel(const PlanesOp op, int blocks_at_once) {
    extern __shared__ float2 plane_memory[];
    using Tile = Plane<rows, columns>;
    auto* memory = reinterpret_cast<Complex*>(plane_memory);
    const Tile tile{memory, memory + rows * Tile::pitch};
    tile.fill_roots();

    const std::int64_t plane = blockIdx.x;
    for (std::int64_t item = blockIdx.y; item < op.size.item; item += gridDim.y) {
        if (op.weights == nullptr) {
            const Complex* spectrum = op.spectra + (item * op.size.plane + plane) * op.stride;
            tile.tangle([&](int index) { return read_only(spectrum + index); });
            // For the block that will take this one's place.
            if (item * op.size.plane + plane + blocks_at_once < op.size.item * op.size.plane) {
                prefetch(spectrum + blocks_at_once * op.stride + threadIdx.x * points_per_thread);
            }
        } else {
            const Complex* spectrum = op.spectra + item * op.stride;
            const Complex* weights = op.weights + plane * op.stride;
            tile.tangle([&](int index) { return times(read_only(spectrum + index), read_only(weights + index)); });
        }
        tile.template transform<rows, Tile::pitch, Tile::width, 1>();
        tile.template transform<Tile::width, 1, rows, Tile::pitch>();
        __syncthreads();
        tile.crop(op, op.out + item * op.strides.item + plane * op.strides.plane);
    }
}

template <typename Function>
void with_plane_side(int side, Function function) {
    switch (side) {
        case 32: return function(std::integral_constant<int, 32>{});
        case 64: return function(std::integral_constant<int, 64>{});
        default: return function(std::integral_constant<int, 128>{});
    }
}

template <int rows, int columns>
void launch_planes(cudaStream_t stream, const PlanesOp& op) {
    const auto kernel = planes_kernel<rows, columns>;
    constexpr auto bytes = static_cast<int>(plane_bytes(rows, columns));
    check_cuda(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes),
               "give the inverting kernel its shared memory");
    const dim3 grid(static_cast<unsigned>(op.size.plane),
                    static_cast<unsigned>(std::min<std::int64_t>(op.size.item, 0xFFFF)));
    kernel<<<grid, Plane<rows, columns>::threads, bytes, stream>>>(
        op, multiprocessors() * resident_threads / Plane<rows, columns>::threads);
    check_cuda(cudaGetLastError(), "launch the inverting kernel");
}

}  // namespace

bool has_planes_kernel(std::int64_t rows, std::int64_t columns) {
    return is_plane_side(rows) && is_plane_side(columns) && plane_bytes(rows, columns) <= shared_limit_bytes();
}

void launch(cudaStream_t stream, const PlanesOp& op) {
    with_plane_side(op.rows, [&](auto rows) {
        with_plane_side(op.columns, [&](auto columns) {
            launch_planes<decltype(rows)::value, decltype(columns)::value>(stream, op);
        });
    });
}

}  // namespace spectrad
