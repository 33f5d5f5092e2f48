// The meter against IEC 61672-1's tables and formulas, and against an analogue meter computed in float64.

#include <complex>

#include "daemon/common/text.hpp"
#include "dsp/reference/fft.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/meters.hpp"
#include "tests/support/standards.hpp"

namespace spectrad::test {
namespace {

SUITE_ON_EVERY_BACKEND(MeterStandards);

/// What docs/streams/meter.md promises.
constexpr double promised_db = 0.1;

constexpr std::array<int, 3> usual_rates_hz{44100, 48000, 96000};

/// Annex E's filters, with their phase, not yet scaled to 1 at 1 kHz.
std::complex<double> unscaled_analogue(char weighting, double hz) {
    const std::complex<double> s{0, hz};
    const std::complex<double> c = std::pow(s / (s + 20.598997) / (1.0 + s / 12194.217), 2);
    return weighting == 'c' ? c : c * s / (s + 107.65265) * s / (s + 737.86223);
}

std::complex<double> analogue(char weighting, double hz) {
    if (hz == 0 || weighting == 'z') return hz == 0 ? 0 : 1;
    return unscaled_analogue(weighting, hz) / std::abs(unscaled_analogue(weighting, 1000));
}

double analogue_db(char weighting, double hz) {
    return 20 * std::log10(std::abs(analogue(weighting, hz)));
}

/// So many cycles of a full-scale sine from a zero crossing, after a quarter of a second of silence.
reference::Audio burst_of(double hz, double cycles, int rate_hz, int samples) {
    reference::Audio audio{rate_hz, 1, std::vector<double>(samples)};
    for (int sample = 0; sample < std::abs(cycles) / hz * rate_hz; ++sample) {
        audio.values.at(rate_hz / 4 + sample) = std::copysign(1, cycles) * std::sin(2 * M_PI * hz * sample / rate_hz);
    }
    return audio;
}

TEST_P(MeterStandards, WeightingsMeetClassOneAndFollowTheirFormulas) {
    const std::vector<double> tones_hz = weighting_tones_hz();
    const std::vector<double> upper = standard_column("iec_61672_1_2013_class1_limits.csv", 1);
    const std::vector<double> lower = standard_column("iec_61672_1_2013_class1_limits.csv", 2);
    if (tones_hz.empty() || upper.empty()) GTEST_SKIP() << "standards/ is not under SPECTRAD_TEST_DATA";
    for (const int rate_hz : usual_rates_hz) {
        const reference::Audio tones = tone_on_each_channel(tones_hz, rate_hz, 2 * rate_hz);
        // The very first interval, so that the filters' start is tested too.
        const std::vector<float> levels =
            measure(backend(), tones, MeterSpec::of({"laeq", "lceq", "lzeq"}, {2000})).at(0);
        for (int column = 0; column < 3; ++column) {
            const char weighting = std::string{"acz"}[column];
            const std::vector<double> goals = standard_column("iec_61672_1_2013.csv", 2 + column);
            for (std::size_t row = 0; row < tones_hz.size(); ++row) {
                SCOPED_TRACE(testing::Message() << weighting << " at " << tones_hz[row] << " Hz of " << rate_hz);
                const double level = levels[3 * row + column];
                EXPECT_LE(level, goals[row] + upper[row]);
                EXPECT_GE(level, goals[row] + lower[row]);
                if (tones_hz[row] < 16000) {
                    EXPECT_NEAR(level, analogue_db(weighting, tones_hz[row]), promised_db);
                }
            }
        }
    }
}

TEST_P(MeterStandards, WeightingsHoldAtOtherRates) {
    for (const int rate_hz : {8000, 16000, 44100, 384000}) {
        const std::vector<double> tones_hz{20, 100, 700, 2000, std::min(0.45 * rate_hz, 16000.0)};
        const reference::Audio tones = tone_on_each_channel(tones_hz, rate_hz, rate_hz / 2, /*phase=*/0);
        const std::vector<float> levels = measure(backend(), tones, MeterSpec::of({"laeq", "lceq"}, {500})).at(0);
        for (std::size_t index = 0; index < levels.size(); ++index) {
            EXPECT_NEAR(levels[index], analogue_db(index % 2 == 0 ? 'a' : 'c', tones_hz[index / 2]), promised_db)
                << rate_hz << ", " << index;
        }
    }
}

TEST_P(MeterStandards, ToneBurstsMeetClassOne) {
    const std::string table = "iec_61672_1_2013_tonebursts.csv";
    const std::vector<std::string> metrics = standard_words(table, 0);
    if (metrics.empty()) GTEST_SKIP() << "standards/ is not under SPECTRAD_TEST_DATA";
    const std::vector<double> lengths_ms = standard_column(table, 1);
    const std::vector<std::string> names{"lafmax", "lae", "lasmax"};
    for (const int rate_hz : usual_rates_hz) {
        std::vector<reference::Audio> bursts;
        bursts.reserve(lengths_ms.size());
        for (const double ms : lengths_ms) bursts.push_back(burst_of(4000, 4 * ms, rate_hz, 3 * rate_hz / 2));
        const std::vector<float> levels = measure(backend(), side_by_side(bursts), MeterSpec::of(names, {1500})).at(0);
        for (std::size_t row = 0; row < metrics.size(); ++row) {
            SCOPED_TRACE(testing::Message() << metrics[row] << ", " << lengths_ms[row] << " ms at " << rate_hz);
            const auto metric = std::find(names.begin(), names.end(), lower_case(metrics[row])) - names.begin();
            const double error = levels.at(3 * row + metric) - analogue_db('a', 4000) - standard_column(table, 2)[row];
            EXPECT_LE(error, standard_column(table, 3)[row]);
            EXPECT_GE(error, standard_column(table, 4)[row]);
        }
    }
}

TEST_P(MeterStandards, PeaksMeetClassOne) {
    const std::string table = "iec_61672_1_2013_peak.csv";
    const std::vector<double> cycles = standard_column(table, 0);
    if (cycles.empty()) GTEST_SKIP() << "standards/ is not under SPECTRAD_TEST_DATA";
    for (const int rate_hz : usual_rates_hz) {
        for (std::size_t row = 0; row < cycles.size(); ++row) {
            const double hz = std::pow(10, std::round(10 * std::log10(standard_column(table, 1)[row])) / 10);
            const float peak =
                measure(backend(), burst_of(hz, cycles[row], rate_hz, rate_hz), MeterSpec::of({"lcpeak"})).at(0).at(0);
            EXPECT_NEAR(peak - analogue_db('c', hz), standard_column(table, 2)[row], standard_column(table, 3)[row])
                << rate_hz << ", " << row;
        }
    }
}

/// Through an analogue filter, at so many times the rate. Its length is a power of two, and it ends in silence.
std::vector<double> oversampled(const reference::Audio& audio, char weighting, int factor) {
    const reference::Values spectrum = reference::fft({audio.values.begin(), audio.values.end()});
    const auto size = static_cast<double>(spectrum.size());
    reference::Values wider(spectrum.size() * factor);
    for (std::size_t bin = 0; bin < spectrum.size() / 2; ++bin) {
        wider[bin] =
            std::conj(2 / size * spectrum[bin] * analogue(weighting, static_cast<double>(bin) * audio.rate_hz / size));
    }
    std::vector<double> values;
    for (const std::complex<double>& value : reference::fft(wider)) values.push_back(value.real());
    return values;
}

constexpr std::array level_endings{"eq", "e", "peak", "fmax", "fmin", "f10", "f50", "f90", "smax", "smin", "s5", "s95"};

/// Those, for each whole second.
std::vector<std::vector<double>> analogue_levels(const std::vector<double>& signal, int rate_hz) {
    std::vector<std::vector<double>> seconds;
    std::array<double, 2> detectors{};
    const auto db = [](double power) { return 10 * std::log10(2 * power); };
    for (std::size_t first = 0; first + rate_hz <= signal.size(); first += rate_hz) {
        double energy = 0;
        double peak = 0;
        std::array<std::vector<double>, 2> levels;
        for (std::size_t sample = first; sample < first + rate_hz; ++sample) {
            const double square = signal[sample] * signal[sample];
            energy += square / rate_hz;
            peak = std::max(peak, square);
            for (std::size_t speed = 0; speed < 2; ++speed) {
                detectors.at(speed) += (square - detectors.at(speed)) / (rate_hz * (speed == 0 ? 0.125 : 1));
                levels.at(speed).push_back(detectors.at(speed));
            }
        }
        for (std::vector<double>& each : levels) std::sort(each.rbegin(), each.rend());
        const auto exceeded = [&](int speed, int percent) {
            return db(levels.at(speed)[std::int64_t{rate_hz - 1} * percent / 100]);
        };
        seconds.push_back({db(energy), db(energy), db(peak), exceeded(0, 0), exceeded(0, 100), exceeded(0, 10),
                           exceeded(0, 50), exceeded(0, 90), exceeded(1, 0), exceeded(1, 100), exceeded(1, 5),
                           exceeded(1, 95)});
    }
    return seconds;
}

TEST_P(MeterStandards, SpeechReadsAsOnAnAnalogueMeter) {
    const std::optional<std::string> path = data_file("whisper/jfk.wav");
    if (!path) GTEST_SKIP() << "whisper/ is not under SPECTRAD_TEST_DATA";
    constexpr int factor = 16;
    reference::Audio speech = load_audio(*path);
    speech.values.insert(speech.values.begin(), 8000, 0);
    speech.values.resize(std::size_t{7} * speech.rate_hz);
    speech.values.resize(1 << 17);
    for (const char weighting : {'a', 'c', 'z'}) {
        const auto right = analogue_levels(oversampled(speech, weighting, factor), factor * speech.rate_hz);
        std::vector<std::string> names(level_endings.begin(), level_endings.end());
        for (std::string& name : names) name.insert(0, {'l', weighting});
        for (const int speed : {1, 4}) {
            const reference::Audio audio{speed * speech.rate_hz, 1, oversampled(speech, 'z', speed)};
            const Readings readings = measure(backend(), audio, MeterSpec::of(names));
            for (std::size_t index = names.size(); index < 7 * names.size(); ++index) {
                const std::size_t second = index / names.size();
                EXPECT_NEAR(readings[second][index % names.size()], right[second][index % names.size()], promised_db)
                    << names[index % names.size()] << " in second " << second << " at " << audio.rate_hz;
            }
        }
    }
}

}  // namespace
}  // namespace spectrad::test
