#include <algorithm>

#include "dsp/cuda/kernels.hpp"
#include "dsp/cuda/runtime.hpp"
#include "dsp/nodes/beam/ops.hpp"
#include "dsp/nodes/camera/ops.hpp"
#include "dsp/nodes/direction/ops.hpp"
#include "dsp/nodes/envelope/ops.hpp"
#include "dsp/nodes/match/ops.hpp"
#include "dsp/nodes/mix/ops.hpp"
#include "dsp/nodes/tracks/ops.hpp"
#include "dsp/ops/mel.hpp"
#include "dsp/ops/meter.hpp"
#include "dsp/ops/offset.hpp"
#include "dsp/ops/resample.hpp"

namespace spectrad {
namespace {

// Each of these operations fills a matrix, element by element.

template <typename MatrixOp>
__device__ void apply(const MatrixOp& op, int row, int column) {
    op.apply(row, column);
}

__device__ void apply(const FrameOp& op, int row, int index) {
    op.out_row(row)[index] = op.value(op.audio.rows[row % op.audio.channels], row / op.audio.channels, index);
}

__device__ void apply(const ReduceOp& op, int row, int bin) {
    op.apply(row, row % op.channels, bin);
}

template <typename Op>
__global__ void matrix_kernel(const Op op, int rows, int columns) {
    const int row = blockIdx.x * blockDim.y + threadIdx.y;
    if (row >= rows) return;
    for (int column = blockIdx.y * blockDim.x + threadIdx.x; column < columns; column += gridDim.y * blockDim.x) {
        apply(op, row, column);
    }
}

template <typename Row>
__global__ void copy_kernel(const CopyOp op) {
    for (std::int64_t index = std::int64_t{blockIdx.x} * blockDim.y + threadIdx.y; index < op.rows();
         index += std::int64_t{gridDim.x} * blockDim.y) {
        const Row row{op, index};
        for (std::int64_t column = blockIdx.y * blockDim.x + threadIdx.x; column < op.size.column;
             column += gridDim.y * blockDim.x) {
            row.apply(column);
        }
    }
}

struct MatrixGrid {
    dim3 blocks;
    dim3 threads;
};

MatrixGrid matrix_grid(std::int64_t rows, std::int64_t columns) {
    constexpr std::int64_t threads = 128;
    constexpr std::int64_t most_x = 0x7FFFFFFF;
    constexpr std::int64_t most_y = 0xFFFF;
    // A small matrix gets a thread per element, for latency. In a large one a thread's index arithmetic serves several.
    const std::int64_t several = rows * columns < (1 << 21) ? 4 : 8;
    const std::int64_t columns_per_thread = rows * columns < (1 << 18) ? 1 : several;
    std::int64_t width = 1;  // Narrow rows share a block.
    while (width < std::min({columns, threads, std::max<std::int64_t>(32, columns / columns_per_thread)})) width *= 2;
    const std::int64_t height = threads / width;
    return {dim3(static_cast<unsigned>(std::min(divide_up(rows, height), most_x)),
                 static_cast<unsigned>(std::min(divide_up(columns, width * columns_per_thread), most_y))),
            dim3(static_cast<unsigned>(width), static_cast<unsigned>(height))};
}

template <typename Op>
void launch_matrix(cudaStream_t stream, const Op& op, int rows, int columns) {
    const MatrixGrid grid = matrix_grid(rows, columns);
    matrix_kernel<<<grid.blocks, grid.threads, 0, stream>>>(op, rows, columns);
    check_cuda(cudaGetLastError(), "launch a kernel");
}

template <typename Row>
void launch_copy(cudaStream_t stream, const CopyOp& op, Row* /*tag*/) {
    const MatrixGrid grid = matrix_grid(op.rows(), op.size.column);
    copy_kernel<Row><<<grid.blocks, grid.threads, 0, stream>>>(op);
    check_cuda(cudaGetLastError(), "launch the copying kernel");
}

}  // namespace

bool kernels_fit_gpu() {
    cudaFuncAttributes attributes{};
    const bool fits = cudaFuncGetAttributes(&attributes, matrix_kernel<FrameOp>) == cudaSuccess;
    cudaGetLastError();
    return fits;
}

void launch(cudaStream_t stream, const FrameOp& op) {
    launch_matrix(stream, op, op.frames * op.audio.channels, op.fft_size);
}

void launch(cudaStream_t stream, const ReduceOp& op) {
    launch_matrix(stream, op, op.frames * op.channels, op.bins);
}

void launch(cudaStream_t stream, const CopyOp& op) {
    with_copy_row(op, [&](auto* row) { launch_copy(stream, op, row); });
}

template <typename MatrixOp>
void launch(cudaStream_t stream, const MatrixOp& op) {
    launch_matrix(stream, op, op.rows(), op.columns());
}

template void launch(cudaStream_t stream, const InterleaveOp& op);
template void launch(cudaStream_t stream, const AverageOp& op);
template void launch(cudaStream_t stream, const WidenOp& op);
template void launch(cudaStream_t stream, const MomentsOp& op);
template void launch(cudaStream_t stream, const ScoreOp& op);
template void launch(cudaStream_t stream, const RingCopyOp& op);
template void launch<ResampleOp>(cudaStream_t stream, const ResampleOp& op);
template void launch(cudaStream_t stream, const FrameMeanOp& op);
template void launch(cudaStream_t stream, const ConditionOp& op);
template void launch(cudaStream_t stream, const MelOp& op);
template void launch(cudaStream_t stream, const BandOp& op);
template void launch(cudaStream_t stream, const EnergyOp& op);
template void launch(cudaStream_t stream, const LevelOp& op);
template void launch(cudaStream_t stream, const PhaseOp& op);
template void launch(cudaStream_t stream, const SteerOp& op);
template void launch(cudaStream_t stream, const MapOp& op);
template void launch(cudaStream_t stream, const OffsetOp& op);
template void launch(cudaStream_t stream, const ExtendOp& op);
template void launch(cudaStream_t stream, const MixOp& op);
template void launch(cudaStream_t stream, const MagnitudeOp& op);
template void launch(cudaStream_t stream, const PastOp& op);
template void launch(cudaStream_t stream, const PeakOp& op);
template void launch(cudaStream_t stream, const PowersOp& op);
template void launch(cudaStream_t stream, const TallyOp& op);
template void launch(cudaStream_t stream, const ReportOp& op);
template void launch(cudaStream_t stream, const OnsetOp& op);
template void launch(cudaStream_t stream, const FitOp& op);
template void launch(cudaStream_t stream, const SupportOp& op);
template void launch(cudaStream_t stream, const VoteOp& op);
template void launch(cudaStream_t stream, const AimOp& op);
template void launch(cudaStream_t stream, const MaskOp& op);
template void launch(cudaStream_t stream, const BeamOp& op);
template void launch(cudaStream_t stream, const OverlapOp& op);
template void launch(cudaStream_t stream, const SnapshotOp& op);
template void launch(cudaStream_t stream, const CovarianceOp& op);
template void launch(cudaStream_t stream, const SearchOp& op);
template void launch(cudaStream_t stream, const PeelOp& op);
template void launch(cudaStream_t stream, const ImageOp& op);

}  // namespace spectrad
