#include "daemon/config/response_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <sstream>
#include <utility>

#include "daemon/common/errors.hpp"
#include "daemon/common/text.hpp"

namespace spectrad {
namespace {

/// Whether a line's commas are decimal marks, as in `10,5;-3,2`, and not what separates its columns.
bool has_decimal_commas(const std::string& line) {
    std::istringstream words{line};
    std::string first;
    std::string second;
    return words >> first >> second && first.back() != ',' &&
           (first + second).find_first_not_of("0123456789,+-eE") == std::string::npos && second.front() != ',';
}

/// The numbers that a line starts with.
std::vector<double> leading_numbers(std::string line) {
    const std::string minus = "\xE2\x88\x92";  // U+2212, as in a table copied from a data sheet.
    for (std::size_t at = line.find(minus); at != std::string::npos; at = line.find(minus, at)) {
        line.replace(at, minus.size(), "-");
    }
    bool is_quoted = false;  // A spreadsheet quotes a number with a decimal comma, if commas also separate its columns.
    for (char& letter : line) {
        if (letter == '"') is_quoted = !is_quoted;
        if (letter == ',' && is_quoted) letter = '.';
    }
    line.erase(std::remove(line.begin(), line.end(), '"'), line.end());
    std::replace(line.begin(), line.end(), ';', ' ');
    std::replace(line.begin(), line.end(), ',', has_decimal_commas(line) ? '.' : ' ');

    std::vector<double> numbers;
    std::istringstream words{line};
    for (std::string word; words >> word;) {
        std::istringstream digits{word};
        double number = 0;
        if (!(digits >> number) || !digits.eof()) break;
        numbers.push_back(number);
    }
    return numbers;
}

}  // namespace

Response parse_response(const std::string& text, const std::string& file) {
    if (text.find('\0') != std::string::npos) throw InputError(file + " is UTF-16, or not text; save it as UTF-8");
    const std::string mark = "\xEF\xBB\xBF";
    std::istringstream lines{starts_with(text, mark) ? text.substr(mark.size()) : text};
    const char line_end = text.find('\n') != std::string::npos ? '\n' : '\r';

    std::vector<Response::Point> points;
    int number = 0;
    std::vector<double> row;
    for (std::string line; std::getline(lines, line, line_end);) {
        ++number;
        const auto complain = [&](const std::string& what, int lines_back = 0) {
            throw InputError(fmt::format("{}:{}: {}", file, number - lines_back, what));
        };
        const std::vector<double> above = std::exchange(row, leading_numbers(line));
        // A title may start with a number. Among the rows, a line that does is a row that has been damaged.
        const std::size_t start = line.find_first_not_of(" \t");
        const bool seems_a_row =
            !points.empty() && start != std::string::npos && line[start] >= '0' && line[start] <= '9';
        if (row.size() < 2 && seems_a_row) complain("expected a frequency in Hz, and then a level in dB");
        if (row.size() < 2 || (row[0] == 0 && points.empty())) continue;
        if (points.empty() && above.size() == 1 && above[0] > 0 && above[0] < row[0]) {
            complain("expected a level in dB after the frequency; if this is a title, start it with #", 1);
        }

        if (row[0] <= (points.empty() ? 0 : points.back().first)) {
            complain(
                fmt::format("{} Hz is out of order; frequencies must rise, and have no thousands separator", row[0]));
        }
        if (std::abs(row[1]) > 200) {
            complain(fmt::format("{} is not a level in dB; the limit is 200 either way", row[1]));
        }
        points.emplace_back(row[0], row[1]);
    }
    if (points.size() < 2) throw InputError(file + " has fewer than two rows of a frequency in Hz and a level in dB");
    return Response{std::move(points)};
}

}  // namespace spectrad
