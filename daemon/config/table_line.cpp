#include "daemon/config/table_line.hpp"

#include <algorithm>
#include <set>
#include <sstream>

#include "daemon/common/text.hpp"

namespace spectrad {
namespace {

bool stands_for_no_value(const std::string& cell) {
    static const std::set<std::string> words{"n/a",  "na",   "n.a.",  "nan",     "-nan",    "inf",     "-inf",
                                             "null", "none", "nil",   "missing", "unknown", "error",   "<na>",
                                             "#n/a", "#nv",  "#num!", "#value!", "#ref!",   "#div/0!", "#name?"};
    return words.count(cell) != 0;
}

void replace_each(std::string& text, const std::string& from, char to) {
    std::string replaced;
    for (std::size_t at = 0; at < text.size();) {
        const bool is_there = text.compare(at, from.size(), from) == 0;
        replaced += is_there ? to : text[at];
        at += is_there ? from.size() : 1;
    }
    text = std::move(replaced);
}

/// In lower case, without quotes or typeset signs. Empty for a comment.
std::string bare_line(std::string line) {
    replace_each(line, "\xE2\x88\x92", '-');  // U+2212, as in a table copied from a data sheet.
    replace_each(line, "\xC2\xA0", ' ');
    bool is_quoted = false;  // A spreadsheet quotes a number with a decimal comma, if commas also separate its columns.
    for (char& letter : line) {
        if (letter == '"') is_quoted = !is_quoted;
        if (letter == ',' && is_quoted) letter = '.';
    }
    line.erase(std::remove(line.begin(), line.end(), '"'), line.end());
    line = lower_case(std::move(line));

    const std::string rest = trimmed(line);
    if (rest.empty()) return {};
    // A spreadsheet's errors start with #, and a row whose first cell is empty may start with a semicolon.
    if (rest[0] == ';') return rest.rfind(';') == 0 && rest.find_first_of(" \t") != std::string::npos ? "" : line;
    const bool is_comment = rest.find_first_of("#*%") == 0 || starts_with(rest, "//");
    return is_comment && !stands_for_no_value(rest.substr(0, rest.find_first_of(" \t,;"))) ? "" : line;
}

/// Its first two words, between blanks and semicolons.
std::pair<std::string, std::string> first_words(std::string line) {
    std::replace(line.begin(), line.end(), ';', ' ');
    std::pair<std::string, std::string> words;
    std::istringstream{line} >> words.first >> words.second;
    return words;
}

bool may_be_number_with_comma(const std::string& word) {
    return !word.empty() && word.front() != ',' && word.back() != ',' &&
           word.find_first_not_of("0123456789,+-e") == std::string::npos;
}

/// Whether a line starts with two numbers that no comma separates, as `10,5;-3,2` does.
bool has_decimal_commas(const std::string& line) {
    auto [first, second] = first_words(line);
    if (second.size() > 1 && second.back() == ',') second.pop_back();
    return may_be_number_with_comma(first) && may_be_number_with_comma(second);
}

TableLine cut_line(std::string line, int number, bool are_commas_decimal) {
    std::replace(line.begin(), line.end(), ',', are_commas_decimal ? '.' : ';');
    TableLine cut{number, {}};
    bool is_filled = false;
    for (std::size_t at = 0; at < line.size();) {
        const std::size_t end = std::min(line.find_first_of(" \t;", at), line.size());
        if (end > at) {
            cut.cells.push_back(line.substr(at, end - at));
            is_filled = true;
        }
        if (line[end] == ';' || line[end] == '\t') {
            cut.has_hole = cut.has_hole || (!is_filled && cut.cells.size() < 2);
            is_filled = false;
        }
        at = end + 1;
    }
    return cut;
}

}  // namespace

std::optional<double> TableLine::value(std::size_t cell) const {
    if (cell >= cells.size()) return std::nullopt;
    std::istringstream digits{cells[cell]};
    double read = 0;
    return digits >> read && digits.eof() ? std::optional<double>{read} : std::nullopt;
}

bool TableLine::is_placeholder(std::size_t cell) const {
    return cell < cells.size() && stands_for_no_value(cells[cell]);
}

std::vector<TableLine> cut_table_lines(const std::string& text) {
    std::vector<std::string> lines = split_lines(text);
    // Alone, `20,5;n/a` would read as 5 dB at 20 Hz. The other rows tell what its comma is.
    int votes_for_decimal = 0;
    for (std::string& line : lines) {
        line = bare_line(std::move(line));
        if (has_decimal_commas(line)) {
            ++votes_for_decimal;
        } else if (line.find(',') != std::string::npos && cut_line(line, 0, false).is_row()) {
            --votes_for_decimal;
        }
    }
    std::vector<TableLine> cut;
    for (std::size_t index = 0; index < lines.size(); ++index) {
        const std::string& line = lines[index];
        const auto [first, second] = first_words(line);
        const bool has_separating_comma = (!first.empty() && first.back() == ',') || starts_with(second, ",");
        const bool is_decimal = has_decimal_commas(line) || (votes_for_decimal > 0 && !has_separating_comma);
        TableLine next = cut_line(line, static_cast<int>(index) + 1, is_decimal);
        if (!next.cells.empty()) cut.push_back(std::move(next));
    }
    return cut;
}

}  // namespace spectrad
