#include "daemon/capture/file/guano.hpp"

#include <fmt/core.h>

#include <cmath>
#include <cstdlib>

#include "daemon/common/text.hpp"

namespace spectrad::audio_file {
namespace {

constexpr unsigned most_guano_bytes = 1 << 20;
constexpr double greatest_expansion = 1000;

}  // namespace

std::string guano_text(SNDFILE* sound) {
    SF_CHUNK_INFO info{"guan", 4, 0, nullptr};
    const SF_CHUNK_ITERATOR* chunk = sf_get_chunk_iterator(sound, &info);
    if (chunk == nullptr || sf_get_chunk_size(chunk, &info) != 0) return {};
    std::string text(std::min(info.datalen, most_guano_bytes), '\0');
    info.datalen = static_cast<unsigned>(text.size());
    info.data = text.data();
    if (text.empty() || sf_get_chunk_data(chunk, &info) != 0) return {};
    return text;
}

std::map<std::string, std::string> guano_fields(const std::string& text) {
    const std::string blanks{" \t\r\0", 4};
    std::map<std::string, std::string> fields;
    for (const std::string& line : split_lines(text)) {
        const std::size_t colon = line.find(':');
        if (colon == std::string::npos) continue;
        fields[lower_case(trimmed(line.substr(0, colon), blanks))] = trimmed(line.substr(colon + 1), blanks);
    }
    return fields;
}

int time_expansion(const Bytes& bytes, const Decoder& decoder) {
    std::map<std::string, std::string> fields = guano_fields(guano_text(decoder.sound()));
    const std::string& text = fields["te"];
    char* end = nullptr;
    const double factor = std::strtod(text.c_str(), &end);
    if (*end == '\0' && (factor == 0 || factor == 1)) return 1;

    const char* const remedy =
        "correct its metadata, or send its samples to input.pipe or `analyze -` at the true rate";
    if (*end != '\0' || factor < 1 || factor > greatest_expansion || factor != std::floor(factor)) {
        bytes.refuse(fmt::format("its GUANO `TE: {}` is no whole number from 1 to {}; {}", text.substr(0, 20),
                                 greatest_expansion, remedy));
    }
    // A rate that the factor does not divide is rounded in the header.
    const double true_rate_hz = factor * decoder.format().rate_hz;
    if (const double stated_hz = std::strtod(fields["samplerate"].c_str(), nullptr);
        stated_hz > 0 && std::abs(stated_hz - true_rate_hz) > factor) {
        bytes.refuse(fmt::format("its GUANO `TE: {}` makes its rate {:.0f} Hz, but its `Samplerate` is {:.0f}; {}",
                                 factor, true_rate_hz, stated_hz, remedy));
    }
    return static_cast<int>(factor);
}

}  // namespace spectrad::audio_file
