#pragma once

// A **snapshot** is one bin of one window, on every channel. Each bin has a map of the power that its snapshots give
// when the array is focused on each point. CLEAN-SC also keeps their covariance, and takes sources off both.

#include "dsp/ops/phasor.hpp"
#include "dsp/ops/reduce.hpp"

namespace spectrad {

/// Up to a group of snapshots for each bin. Focusing a whole group shares the cost of the phasors.
struct Snapshots {
    static constexpr int group = 8;

    Complex* data;  ///< [bins, channels, group]
    int bins;
    int channels;

    SPECTRAD_HOST_DEVICE Complex* at(int bin, int channel) const {
        return data + (static_cast<std::size_t>(bin) * channels + channel) * group;
    }
};

/// So many values that can be loaded at once.
template <typename T, int count>
struct alignas(16) Run {
    T values[count];

    SPECTRAD_HOST_DEVICE static const Run& at(const T* first) { return *reinterpret_cast<const Run*>(first); }
};

/// Puts a run of windows into a group, scaled so that powers add up to the band's mean square.
struct SnapshotOp {
    Spectra spectra;
    int first_bin;
    const float* gains;  ///< [channels, bins]
    int place;
    int windows;
    Snapshots out;

    int rows() const { return out.channels; }
    int columns() const { return out.bins; }

    SPECTRAD_HOST_DEVICE void apply(int channel, int bin) const {
        SPECTRAD_OVERLAP_LOADS
        for (int window = 0; window < windows; ++window) {
            const Complex value = spectra.row(window * out.channels + channel)[first_bin + bin];
            out.at(bin, channel)[place + window] = gains[channel * out.bins + bin] * value;
        }
    }
};

/// The weights that focus the array on each point, so that a source there comes out as the centroid hears it.
struct Focus {
    static constexpr int lanes = 8;  ///< The stride is a multiple of this.

    const float* detours;     ///< [channels, stride]: how much further than the centroid, in wavelengths of bin 1.
    const float* amplitudes;  ///< Likewise. 0 past the last point.
    int stride;
    int first_bin;

    /// The conjugate of a weight.
    SPECTRAD_HOST_DEVICE Complex weight(int bin, float detour, float amplitude) const {
#ifdef __CUDA_ARCH__
        Complex wave{};
        __sincosf(static_cast<float>(2 * M_PI) * static_cast<float>(first_bin + bin) * detour, &wave.im, &wave.re);
        return amplitude * wave;
#else
        return amplitude * phasor(static_cast<float>(first_bin + bin) * detour);
#endif
    }

    SPECTRAD_HOST_DEVICE Complex at(int bin, int channel, int point) const {
        const std::size_t index = static_cast<std::size_t>(channel) * stride + point;
        return weight(bin, detours[index], amplitudes[index]);
    }
};

/// A source that CLEAN-SC has found in a bin.
struct Component {
    int point;
    float power;  ///< 0 for none.
};

/// Adds a group's power to each bin's map, or takes off that of one component, which is the group's first snapshot.
struct FocusOp {
    Snapshots snapshots;
    int count;  ///< Of the group's snapshots.
    Focus focus;
    bool is_first;                ///< The maps start from 0.
    const Component* components;  ///< Of each bin, or null to add.
    float* maps;                  ///< [bins, stride]

    /// For so many points, which is a multiple of four.
    template <int windows, int lanes>
    SPECTRAD_HOST_DEVICE void run(int bin, int first) const {
        if (components != nullptr && components[bin].power == 0) return;
        float re[windows][lanes] = {};
        float im[windows][lanes] = {};
        const Complex* group = snapshots.at(bin, 0);
        for (int index = first; group != snapshots.at(bin + 1, 0); index += focus.stride, group += Snapshots::group) {
            const auto heard = Run<Complex, windows>::at(group);
            const auto detours = Run<float, lanes>::at(focus.detours + index);
            const auto amplitudes = Run<float, lanes>::at(focus.amplitudes + index);
            for (int lane = 0; lane < lanes; ++lane) {
                const Complex weight = focus.weight(bin, detours.values[lane], amplitudes.values[lane]);
                for (int at = 0; at < windows; ++at) {
                    const Complex value = heard.values[at];
                    re[at][lane] = re[at][lane] + weight.re * value.re - weight.im * value.im;
                    im[at][lane] = im[at][lane] + weight.re * value.im + weight.im * value.re;
                }
            }
        }
        float* map = maps + static_cast<std::size_t>(bin) * focus.stride + first;
        for (int lane = 0; lane < lanes; ++lane) {
            float power = 0;
            for (int at = 0; at < windows; ++at) power += norm({re[at][lane], im[at][lane]});
            map[lane] = (is_first ? 0 : map[lane]) + (components == nullptr ? power : -power);
        }
    }
};

/// The same for each bin's covariance.
struct CovarianceOp {
    Snapshots snapshots;
    int count;
    bool is_first;
    const Component* components;
    Complex* covariances;  ///< [bins, channels, channels]

    int rows() const { return snapshots.bins * snapshots.channels; }
    int columns() const { return snapshots.channels; }

    SPECTRAD_HOST_DEVICE void apply(int row, int column) const {
        const int bin = row / snapshots.channels;
        if (components != nullptr && components[bin].power == 0) return;
        const Complex* own = snapshots.at(bin, row % snapshots.channels);
        const Complex* other = snapshots.at(bin, column);
        Complex& total = covariances[static_cast<std::size_t>(row) * snapshots.channels + column];
        Complex sum = is_first ? Complex{0, 0} : total;
        const float sign = components == nullptr ? 1 : -1;
        for (int at = 0; at < count; ++at) sum = sum + sign * (own[at] * conjugate(other[at]));
        total = sum;
    }
};

/// The highest of every so many points of each map, so that few are left to compare.
struct SearchOp {
    static constexpr int shares = 64;

    const float* maps;
    int bins;
    int stride;
    const Component* previous;  ///< A bin that had none last time has none now. Null the first time.
    Component* out;             ///< [bins, shares]

    int rows() const { return bins; }
    static int columns() { return shares; }

    SPECTRAD_HOST_DEVICE void apply(int bin, int share) const {
        Component best{0, 0};
        const float* map = maps + static_cast<std::size_t>(bin) * stride;
        const int end = previous == nullptr || previous[bin].power > 0 ? stride : 0;
        SPECTRAD_OVERLAP_LOADS
        for (int point = share; point < end; point += shares)
            best = map[point] > best.power ? Component{point, map[point]} : best;
        out[bin * shares + share] = best;
    }
};

/// Takes each map's peak for a source, and finds all that is coherent with it: C·w / √(wᴴ·C·w), for the peak's weights.
struct PeelOp {
    /// Of a bin's first component. What is left below this is noise, or rounding.
    static constexpr float least_share = 1e-3F;

    const Component* candidates;
    const Component* first;  ///< Of each bin. Null if these are they.
    const Complex* covariances;
    Focus focus;
    Snapshots out;
    Component* components;

    int rows() const { return out.bins; }
    int columns() const { return out.channels; }

    SPECTRAD_HOST_DEVICE void apply(int bin, int channel) const {
        Component peak{0, 0};
        for (int share = 0; share < SearchOp::shares; ++share) {
            const Component other = candidates[bin * SearchOp::shares + share];
            peak = other.power > peak.power ? other : peak;
        }
        if (!is_audible(peak.power) || (first != nullptr && peak.power < least_share * first[bin].power))
            peak.power = 0;
        if (channel == 0) components[bin] = peak;
        if (peak.power == 0) return;

        const Complex* row = covariances + (static_cast<std::size_t>(bin) * out.channels + channel) * out.channels;
        Complex sum{0, 0};
        for (int other = 0; other < out.channels; ++other)
            sum = sum + row[other] * conjugate(focus.at(bin, other, peak.point));
        *out.at(bin, channel) = (1 / sqrtf(peak.power)) * sum;
    }
};

/// Sums the bins' maps, or else their components, into decibels.
struct ImageOp {
    const float* maps;
    int bins;
    int stride;
    int points;
    const Component* components;  ///< [rounds, bins]
    int rounds;
    /// So many snapshots are independent. By chance a source is coherent with each stronger one in one of them, and so
    /// loses that share.
    float snapshots;
    float offset_db;
    float* out;

    static int rows() { return 1; }
    int columns() const { return points; }

    SPECTRAD_HOST_DEVICE void apply(int /*row*/, int point) const {
        float power = 0;
        SPECTRAD_OVERLAP_LOADS
        for (int bin = 0; bin < (rounds == 0 ? bins : 0); ++bin)
            power += maps[static_cast<std::size_t>(bin) * stride + point];
        for (int round = 0; round < rounds; ++round) {
            float sum = 0;
            for (int at = round * bins; at < (round + 1) * bins; ++at)
                sum += components[at].point == point ? components[at].power : 0;
            power += sum * snapshots / (snapshots - static_cast<float>(round));
        }
        out[point] = power_db(power) + offset_db;
    }
};

}  // namespace spectrad
