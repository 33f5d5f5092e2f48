#include "dsp/tables/fused.hpp"

namespace spectrad {
namespace {

Complex turned_by(double cycles) {
    return {static_cast<float>(std::cos(2 * M_PI * cycles)), static_cast<float>(-std::sin(2 * M_PI * cycles))};
}

/// For `turned_fft`, where w turns by so many cycles.
std::vector<Complex> folded_turns(int size, double cycles) {
    std::vector<Complex> turns;
    if (size % 2 == 1) {
        for (int power = 1; power < size; ++power) turns.push_back(turned_by(power * cycles));
        return turns;
    }
    turns = folded_turns(size / 2, 2 * cycles);
    for (double bin = 0; static_cast<int>(turns.size()) < folded_turn_count(size); ++bin) {
        turns.push_back(turned_by(cycles + bin / size));
    }
    return turns;
}

/// A column for each of the first bins of an earlier pass, in which the turns lie two by two.
void append_columns(std::vector<Complex>& table, int size, int columns, int fft_size) {
    const std::size_t first = table.size();
    table.resize(first + static_cast<std::size_t>(folded_turn_count(size)) * columns);
    for (int column = 0; column < columns; ++column) {
        const std::vector<Complex> turns = folded_turns(size, static_cast<double>(column) / fft_size);
        for (std::size_t at = 0; at < turns.size(); ++at)
            table[first + 2 * (at / 2 * columns + column) + at % 2] = turns[at];
    }
}

}  // namespace

std::vector<Complex> fused_twiddles(int fft_size) {
    std::vector<Complex> table;
    if (fft_size > largest_team_fft) {
        table = fused_twiddles(part_size);
        append_columns(table, fft_size / part_size, part_size / 2 + 1, fft_size);
        return table;
    }
    const int length = fft_size / 2 / team_size(fft_size);
    append_columns(table, length, team_size(fft_size), fft_size);
    for (int bin = 0; bin < length; ++bin) table.push_back(turned_by(0.25 + 0.5 * bin / length));
    return table;
}

}  // namespace spectrad
