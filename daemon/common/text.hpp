#pragma once

#include <fmt/core.h>

#include <cmath>
#include <optional>
#include <string>
#include <vector>

namespace spectrad {

/// Text from outside, made safe for one line of a terminal or a log: control characters become `\xNN`.
std::string printable(const std::string& text);

/// Of ASCII letters.
std::string lower_case(std::string text);

/// Without any of these characters at either end.
std::string trimmed(const std::string& text, const std::string& blanks = " \t");

/// Such as `dB SPL, A-weighted`. Z weighting goes without saying.
std::string with_weighting(const std::string& unit, const std::string& weighting);

inline bool starts_with(const std::string& text, const std::string& prefix) {
    return text.compare(0, prefix.size(), prefix) == 0;
}

/// Converts UTF-16 with a byte order mark, as Windows PowerShell writes. Anything else stays as it is.
std::string utf16_as_utf8(std::string bytes);

/// Of a text file, whether its lines end in LF, CR LF or CR. A UTF-8 byte order mark is left out.
std::vector<std::string> split_lines(const std::string& text);

/// The fewest digits that give the same value back, or `null`.
template <typename Number>
std::string json_number(Number value) {
    return std::isfinite(value) ? fmt::format("{}", value) : "null";
}

/// The megabyte of config keys and messages.
constexpr double bytes_per_mb = 1 << 20;

/// Such as `12.3 kB`.
std::string format_bytes(double bytes);

}  // namespace spectrad
