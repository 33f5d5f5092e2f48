// A block inverts one plane in shared memory. Its R x C reals are taken as R x C/2 complex points, and these are held
// with their parts swapped, which turns a forward FFT into the inverse.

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
#pragma unroll 1
        for (int step = threadIdx.x; step < root_count; step += threads) {
            sincospif(-2.0F * step / root_count, &roots[step].im, &roots[step].re);
        }
    }

    /// Bins (r, k) and (−r, C/2 − k) make the points of those two places. A thread keeps to one k, and last takes a row
    /// of the middle column.
    template <bool weighs>
    __device__ __forceinline__ void tangle(const Complex* spectrum, const Complex* weights) const {
        constexpr int loads = points_per_thread / 2;
        constexpr int step = rows / loads * pitch;
        const int column = threadIdx.x % (width / 2);
        const int first = threadIdx.x / (width / 2) * pitch + column;
        const int middle = threadIdx.x % rows * pitch + width / 2;
        const auto mirror_of = [](int place) { return (place < pitch ? 0 : rows * pitch) + width - place; };
        const int last = rows * pitch + width - first;
        const auto bin = [&](int place, int later) {
            const Complex value = read_only(settled(spectrum + place) + later);
            return weighs ? value * read_only(settled(weights + place) + later) : value;
        };
        Complex own[loads + 1];
        Complex mirror[loads + 1];
#pragma unroll
        for (int load = 0; load < loads; ++load) {
            own[load] = bin(first, load * step);
            mirror[load] = conjugate(bin(load == 0 ? mirror_of(first) : last, -load * step));
        }
        if (threadIdx.x < rows) {
            own[loads] = bin(middle, 0);
            mirror[loads] = conjugate(bin(mirror_of(middle), 0));
        }
        __syncthreads();  // For the roots.
        const Complex turn = conjugate(root<columns>(column));
#pragma unroll
        for (int load = 0; load <= loads; ++load) {
            if (load == loads && threadIdx.x >= rows) break;
            const Complex even = own[load] + mirror[load];
            const Complex odd = (own[load] - mirror[load]) * (load < loads ? turn : Complex{0, 1});
            points[load < loads ? first + load * step : middle] = {even.im + odd.re, even.re - odd.im};
            if (load < loads)
                points[load == 0 ? mirror_of(first) : last - load * step] = {odd.re - even.im, even.re + odd.im};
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
                line[(first + 8 * at) * stride] = at == 0 ? values[0] : values[at] * root<size>(first * at);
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
        constexpr int warps = threads / warp_size;
        const int lane = threadIdx.x % warp_size;
        int row = threadIdx.x / warp_size;
        const float* from = &points[(op.first_row + row) * pitch].re + ((op.first_column + lane) ^ 1);
        out += row * op.kept_columns + lane;
#pragma unroll 1
        for (; row < op.kept_rows; row += warps, from += 2 * warps * pitch, out += warps * op.kept_columns) {
#pragma unroll
            for (int first = 0; first < columns; first += warp_size) {
                if (first + lane < op.kept_columns) write_once(out + first, from[first]);
            }
        }
    }
};

template <int rows, int columns>
__global__ void __launch_bounds__(Plane<rows, columns>::bound,
                                  resident_blocks(resident_threads / Plane<rows, columns>::bound))
    planes_kernel(const PlanesOp op, int blocks_at_once) {
    extern __shared__ float2 plane_memory[];
    using Tile = Plane<rows, columns>;
    auto* memory = reinterpret_cast<Complex*>(plane_memory);
    const Tile tile{memory, memory + rows * Tile::pitch};
    tile.fill_roots();

    const std::size_t result = blockIdx.x;
    if (op.weights == nullptr) {
        const Complex* spectrum = op.spectra + result * op.stride;
        tile.template tangle<false>(spectrum, nullptr);
        // For the block that will take this one's place.
        if (result + blocks_at_once < gridDim.x) {
            prefetch(spectrum + blocks_at_once * op.stride + threadIdx.x * points_per_thread);
        }
    } else {
        tile.template tangle<true>(op.spectra + blockIdx.x / op.planes * op.stride,
                                   op.weights + blockIdx.x % op.planes * op.stride);
    }
    tile.template transform<rows, Tile::pitch, Tile::width, 1>();
    tile.template transform<Tile::width, 1, rows, Tile::pitch>();
    __syncthreads();
    tile.crop(op, op.out + result * op.kept_rows * op.kept_columns);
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
    kernel<<<op.items * op.planes, Plane<rows, columns>::threads, bytes, stream>>>(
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
