#pragma once

// The latest samples of a few channels, in shared memory, where overlapping frames read them again and again.
// Times count samples from the start of an operation's first frame.

#include "dsp/cuda/loads.cuh"
#include "dsp/cuda/warp.cuh"
#include "dsp/ops/mel.hpp"

namespace spectrad {

/// Every thread of a block calls each method that fills it.
struct AudioTile {
    /// Values that a thread loads before it uses any, so that their latencies overlap.
    static constexpr int loads = 16;

    float* samples;
    int capacity;  ///< Of each row, which is circular. A power of two.
    int row_bits;  ///< There are 2^this rows.
    int first_channel;

    __device__ int rows() const { return 1 << row_bits; }
    __device__ int lines() const { return blockDim.x >> row_bits; }

    /// Each row is turned by its own even amount, so that the channels of one sample lie in different banks.
    /// In bytes, so that each further `later` costs two instructions.
    __device__ float& at(int row, int time, int later = 0) const {
        const int turned = 4 * (time + (row * warp_size >> row_bits));
        const int byte = 4 * row * capacity | ((turned + 4 * later) & (4 * capacity - 1));
        return *reinterpret_cast<float*>(reinterpret_cast<char*>(samples) + byte);
    }

    /// Neighbouring threads read neighbouring samples of one channel.
    __device__ void fill_from_ring(const PaddedFrames& frames, int first, int end) const {
        const int row = threadIdx.x / lines();
        const int channel = first_channel + row;
        if (channel >= frames.audio.channels) return;
        first += threadIdx.x & (lines() - 1);
        if (!frames.is_plain()) {
            for (int time = first; time < end; time += lines()) at(row, time) = frames.signal(channel, time);
            return;
        }
        const Ring& ring = frames.audio.ring;
        const float* from = ring.row(frames.audio.rows[channel]);
        for (; first < end; first += loads * lines()) {
            float values[loads];
#pragma unroll
            for (int load = 0; load < loads; ++load) {
                // Clamped, since a branch would make each load wait for the one before.
                values[load] = from[ring.wrap(frames.audio.position + min(first + load * lines(), end - 1))];
            }
            store(row, values, first, end);
        }
    }

    /// Neighbouring threads read neighbouring channels of one sample. The batch starts at time `origin`. Samples are
    /// counted in `tally` if they are this block's own, and go into the ring too if they are also `for_ring`.
    __device__ void fill_from_raw(const DecodeOp& op, int origin, int first, int end, bool is_own, bool for_ring,
                                  bool for_frames, Tally& tally) const {
        const int row = threadIdx.x & (rows() - 1);
        const int channel = first_channel + row;
        if (channel >= op.channels) return;
        for (first += threadIdx.x >> row_bits; first < end; first += loads * lines()) {
            float values[loads];
            decode(op, static_cast<std::size_t>(first - origin) * op.channels + channel, end - 1 - first, values);
            const Tally seen = admit_all(values, lines(), end - first, op.clip_level, tally);
            if (is_own) tally = seen;
            if (for_frames) store(row, values, first, end);
            if (!is_own || !for_ring) continue;
            float* ring = settled(op.ring.row(channel));
#pragma unroll
            for (int load = 0; load < loads; ++load) {
                const int time = first + load * lines();
                if (time < end) ring[op.ring.wrap(op.position + time - origin)] = values[load];
            }
        }
    }

    /// For so many samples of the batch. The blocks that have their other channels each fetch a share.
    __device__ void prefetch_raw(const DecodeOp& op, int first, int count) const {
        constexpr int line_bytes = 128;
        const int value_bytes = bytes_per_value(op.format);
        const std::size_t start = static_cast<std::size_t>(first) * op.channels + count * first_channel;
        const int byte = threadIdx.x * line_bytes;
        if (byte >= count * min(rows(), op.channels - first_channel) * value_bytes) return;
        prefetch(static_cast<const char*>(op.raw) + start * value_bytes + byte);
    }

    /// Sums the threads' tallies into the first of these tiles, and clears the others. It overwrites the samples.
    __device__ void write_tallies(const DecodeOp& op, Tally tally, int first_tile, int end_tile) const {
        const int row = threadIdx.x & (rows() - 1);
        auto* of_warps = reinterpret_cast<Tally*>(samples);
        tally = sum_over_warp(tally, rows());
        if (threadIdx.x % warp_size < rows()) of_warps[threadIdx.x / warp_size * rows() + row] = tally;
        __syncthreads();
        if (first_channel + row >= op.channels) return;
        for (int tile = first_tile + (threadIdx.x >> row_bits); tile < end_tile; tile += lines()) {
            Tally total{};
            for (int warp = 0; tile == first_tile && warp < blockDim.x / warp_size; ++warp) {
                const Tally part = of_warps[warp * rows() + row];
                total.peak = fmaxf(total.peak, part.peak);
                total.clipped += part.clipped;
                total.invalid += part.invalid;
            }
            op.tallies[tile * op.channels + first_channel + row] = total;
        }
    }

private:
    __device__ __forceinline__ void store(int row, const float (&values)[loads], int first, int end) const {
        if (first + (loads - 1) * lines() < end) {
#pragma unroll
            for (int load = 0; load < loads; ++load) at(row, first, load * lines()) = values[load];
            return;
        }
#pragma unroll
        for (int load = 0; load < loads - 1; ++load) {
            if (first + load * lines() < end) at(row, first, load * lines()) = values[load];
        }
    }

    /// A thread's samples from value `index` on. Those more than `reach` samples later repeat that one.
    template <SampleFormat format>
    __device__ __forceinline__ void decode_as(const DecodeOp& op, std::size_t index, int reach,
                                              float (&values)[loads]) const {
        const char* raw = static_cast<const char*>(op.raw) + index * bytes_per_value(format);
        const unsigned step = lines() * op.channels;
        const unsigned last = min(reach, loads * lines()) * op.channels;
#pragma unroll
        for (int load = 0; load < loads; ++load) values[load] = load_value<format>(raw, min(load * step, last));
    }

    __device__ __forceinline__ void decode(const DecodeOp& op, std::size_t index, int reach,
                                           float (&values)[loads]) const {
        using F = SampleFormat;
        switch (op.format) {
            case F::s16_le: return decode_as<F::s16_le>(op, index, reach, values);
            case F::s24_le: return decode_as<F::s24_le>(op, index, reach, values);
            case F::s24_3le: return decode_as<F::s24_3le>(op, index, reach, values);
            case F::s32_le: return decode_as<F::s32_le>(op, index, reach, values);
            case F::float_le: return decode_as<F::float_le>(op, index, reach, values);
        }
    }
};

}  // namespace spectrad
