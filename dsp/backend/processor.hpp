#pragma once

#include <limits>
#include <memory>
#include <variant>
#include <vector>

#include "dsp/backend/memory.hpp"
#include "dsp/nodes/beam/ops.hpp"
#include "dsp/nodes/camera/ops.hpp"
#include "dsp/nodes/direction/ops.hpp"
#include "dsp/nodes/envelope/ops.hpp"
#include "dsp/nodes/match/ops.hpp"
#include "dsp/nodes/meter/ops.hpp"
#include "dsp/nodes/mix/ops.hpp"
#include "dsp/nodes/tracks/ops.hpp"
#include "dsp/ops/copy.hpp"
#include "dsp/ops/decode.hpp"
#include "dsp/ops/direct.hpp"
#include "dsp/ops/fft.hpp"
#include "dsp/ops/frame.hpp"
#include "dsp/ops/fused.hpp"
#include "dsp/ops/mel.hpp"
#include "dsp/ops/meter.hpp"
#include "dsp/ops/multiply.hpp"
#include "dsp/ops/offset.hpp"
#include "dsp/ops/planes.hpp"
#include "dsp/ops/reduce.hpp"
#include "dsp/ops/resample.hpp"

namespace spectrad {

/// All that a back end can do. None may be empty.
using Operation = std::variant<DecodeOp, InterleaveOp, FrameOp, FftOp, ReduceOp, AverageOp, CopyOp, MultiplyOp, WidenOp,
                               MomentsOp, ScoreOp, RingCopyOp, ResampleOp, FrameMeanOp, ConditionOp, MelOp, BandOp,
                               EnergyOp, LevelOp, PhaseOp, CrossOp, SteerOp, MapOp, FusedOp, PlanesOp, OffsetOp,
                               ExtendOp, MixOp, MagnitudeOp, PastOp, WeighOp, PeakOp, PowersOp, TallyOp, ReportOp,
                               OnsetOp, FitOp, SupportOp, VoteOp, AimOp, MaskOp, BeamOp, OverlapOp, SnapshotOp, FocusOp,
                               CovarianceOp, SearchOp, PeelOp, ImageOp, DirectOp, CorrelateOp, SmallBeamOp>;

/// The CPU or a GPU: its memory, its FFT and its operations. The library and the streams are both built on this.
/// It holds no state, so any thread may use it. Its methods throw.
class Processor {
public:
    virtual ~Processor() = default;

    /// Zero-filled.
    virtual DeviceMemory allocate(std::size_t bytes) = 0;
    /// Between host and device, after the work queued on the stream. Complete by the time it returns.
    virtual void copy(void* to, const void* from, std::size_t bytes, GpuStream stream) = 0;
    virtual bool can_address(const void* /*memory*/) const { return true; }

    /// How much there is in all.
    virtual std::size_t memory_bytes() const { return std::numeric_limits<std::size_t>::max(); }

    /// Readies a thread that is not ours for `run`.
    virtual void enter() {}
    /// Queues an operation, and allocates nothing.
    virtual void run(const Operation& operation, GpuStream stream) = 0;
    virtual void wait(GpuStream /*stream*/) {}

    /// Plans for each of these numbers of signals, in ascending order.
    virtual std::unique_ptr<Fft> plan_fft(const FftShape& shape, const std::vector<std::int64_t>& counts) = 0;
    /// What such a plan's work area would be.
    virtual std::size_t fft_workspace_bytes(const FftShape& /*shape*/, std::int64_t /*count*/) { return 0; }
    /// How far apart the signals of an FFT lie, if each takes so many bytes.
    virtual std::size_t fft_pitch(std::size_t bytes) const { return bytes; }
    /// What an FFT's arrays must be aligned to.
    virtual std::size_t fft_alignment(Precision precision) const { return 2 * bytes_per_real(precision); }

    /// Whether it takes a `FusedOp` or a `CorrelateOp` of this size, which `is_fused_size`.
    virtual bool fuses(int /*fft_size*/) const { return false; }
    /// Whether it takes a `PlanesOp` of this size.
    virtual bool inverts_planes(std::int64_t /*rows*/, std::int64_t /*columns*/) const { return false; }
    /// Whether the thread that queues an operation is the one that computes it.
    virtual bool is_host() const { return false; }
    /// Whether it takes a `DirectOp`.
    virtual bool sums_directly() const { return false; }
    /// How much FFT input is best transformed in one go.
    virtual std::size_t chunk_bytes() const { return max_chunk_bytes; }
    /// True if memory is only counted, so that no table need be computed.
    virtual bool is_dry_run() const { return false; }

    /// No processor's `chunk_bytes` is larger.
    static constexpr std::size_t max_chunk_bytes = std::size_t{32} << 20U;
};

/// Runs operations in order.
class Queue {
public:
    virtual ~Queue() = default;
    virtual void run(const Operation& operation) = 0;
};

/// A stream that belongs to someone else: the library's caller or, for set-up, the default one, which lanes do not wait
/// for.
class BorrowedQueue final : public Queue {
public:
    explicit BorrowedQueue(Processor& processor, GpuStream stream = nullptr) : processor_(processor), stream_(stream) {
        processor.enter();
    }

    void run(const Operation& operation) override { processor_.run(operation, stream_); }
    void wait() { processor_.wait(stream_); }

private:
    Processor& processor_;
    GpuStream stream_;
};

/// Throws if the device cannot be used.
Processor& processor_of(Device device);

}  // namespace spectrad
