// What `spectrad tap` does with a message.

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <limits>
#include <optional>
#include <random>

#include "daemon/common/text.hpp"
#include "tests/fuzz/property.hpp"
#include "tools/tap/spectrum_view.hpp"

namespace spectrad::test {
namespace {

std::optional<ParsedMessage> decode(const std::string& bytes) {
    // Without a string's terminator and spare room, so that a read past the end is caught.
    const std::vector<char> exact(bytes.begin(), bytes.end());
    try {
        return ParsedMessage{decode_message(exact.data(), exact.size())};
    } catch (const std::runtime_error& error) {
        require_that(starts_with(error.what(), "not a spectrad message: "), "a refusal is deliberate", error.what());
        return std::nullopt;
    }
}

/// In integers, which do not round as the reader's product might.
void check_shape(const ParsedMessage& message, const std::string& payload) {
    const bool is_half = message.fields.at("dtype") == "<f2";
    require_that(!payload.empty() && message.values.size() * (is_half ? 2 : sizeof(float)) == payload.size(),
                 "the values fill the payload");
    require_that(is_half || std::memcmp(message.values.data(), payload.data(), payload.size()) == 0,
                 "float32 values are the payload");
    std::uint64_t count = message.fields.at("dtype") == "<c8" ? 2 : 1;
    for (const Json& extent : message.fields.at("shape")) {
        require_that(!__builtin_mul_overflow(count, extent.get<std::uint64_t>(), &count), "the shape has a size");
    }
    require_that(count == message.values.size(), "the payload fits the shape");
}

/// Colour codes take no cell, and nor do the later bytes of a UTF-8 character.
int cells_of(const std::string& line) {
    int cells = 0;
    bool is_in_code = false;
    for (const char byte : line) {
        if (byte == '\x1b') is_in_code = true;
        if (!is_in_code && (static_cast<unsigned char>(byte) & 0xC0U) != 0x80) ++cells;
        if (byte == 'm') is_in_code = false;
    }
    return cells;
}

void check_view(const ParsedMessage& message) {
    PeakSpectrum spectrum = peak_spectrum(message);
    require_that(spectrum.levels_db.size() == message.fields.at("shape").back(), "each bin has a level");
    SpectrumView view;
    view.add(spectrum, 0);
    // A second spectrum of the same size meets the bars that are held.
    std::reverse(spectrum.levels_db.begin(), spectrum.levels_db.end());
    view.add(spectrum, 0.01);

    const auto seq = message.fields.at("seq").get<std::uint64_t>();
    const int columns = 8 + static_cast<int>(seq % 100);
    const int rows = 3 + static_cast<int>(seq % 7);
    const std::vector<std::string> lines = view.draw(columns, rows);
    require_that(static_cast<int>(lines.size()) == rows, "the view fills its rows");
    for (const std::string& line : lines) require_that(cells_of(line) <= columns, "the view fits its columns", line);
}

void fuzz(const std::string& bytes) {
    const std::optional<ParsedMessage> message = decode(bytes);
    if (!message) return;
    const std::size_t name_end = bytes.find('\n');
    require_that(message->stream == bytes.substr(0, name_end), "the topic is the first line");
    if (message->is_data()) check_shape(*message, bytes.substr(bytes.find('\n', name_end + 1) + 1));

    const std::string json = to_text(message->fields);
    require_that(json.find('\n') == std::string::npos && Json::parse(json) == message->fields,
                 "--json prints the header on one line", json);
    const std::string summary = summarize(*message);
    require_that(std::none_of(summary.begin(), summary.end(), [](unsigned char byte) { return byte < ' '; }),
                 "a summary holds no control character", summary);
    if (is_spectrum(*message)) check_view(*message);
}

template <typename Number>
Number awkward_number(std::minstd_rand& random) {
    using Limits = std::numeric_limits<Number>;
    const std::array<Number, 7> numbers{
        0, 1, 1000, Limits::denorm_min(), Limits::max(), Limits::infinity(), Limits::quiet_NaN()};
    const Number number = numbers.at(random() % numbers.size()) / static_cast<Number>(1 + random() % 3);
    return random() % 2 == 0 ? number : -number;
}

/// Changes one thing and keeps the payload fitting the shape, which a change of bytes seldom does.
void change(ParsedMessage& message, std::minstd_rand& random) {
    Json& header = message.fields;
    switch (random() % 6) {
        case 0: {
            const std::size_t rows = 1 + random() % 2;
            const std::size_t bins = 1 + random() % 200;
            header["shape"] = {1, rows, bins};
            message.values.resize(rows * bins * (header["dtype"] == "<c8" ? 2 : 1));
            break;
        }
        case 1: header[random() % 2 == 0 ? "first_hz" : "bin_hz"] = awkward_number<double>(random); break;
        case 2: header["seq"] = random(); break;
        case 3: header["unit"] = std::array{"dBFS", "FS", "FS^2"}.at(random() % 3); break;
        default: message.values.at(random() % message.values.size()) = awkward_number<float>(random);
    }
}

std::string mutate(ParsedMessage message, std::minstd_rand& random) {
    for (auto changes = 1 + random() % 16; changes > 0; --changes) change(message, random);
    std::string payload(message.values.size() * sizeof(float), '\0');
    std::memcpy(payload.data(), message.values.data(), payload.size());
    return message.stream + "\n" + to_text(message.fields) + "\n" + payload;
}

}  // namespace
}  // namespace spectrad::test

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names.
extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t max_size);

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t max_size,
                                               unsigned seed) {
    std::minstd_rand random{seed};
    const auto message = random() % 4 == 0 ? spectrad::test::decode({data, data + size}) : std::nullopt;
    if (!message || !message->is_data()) return LLVMFuzzerMutate(data, size, max_size);
    const std::string bytes = spectrad::test::mutate(*message, random).substr(0, max_size);
    std::copy(bytes.begin(), bytes.end(), data);
    return bytes.size();
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    spectrad::test::fuzz({data, data + size});
    return 0;
}
// NOLINTEND(readability-identifier-naming)
