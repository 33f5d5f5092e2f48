#pragma once

#include <algorithm>
#include <cmath>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

#include "tests/support/files.hpp"

namespace spectrad::test {

/// A column of a table of the standards; empty if the table is not there.
inline std::vector<std::string> standard_words(const std::string& name, int column) {
    std::ifstream file{data_file("standards/" + name).value_or("")};
    std::vector<std::string> words;
    std::string line;
    for (std::getline(file, line); std::getline(file, line);) {
        std::istringstream cells{line};
        words.emplace_back();
        for (int index = 0; index <= column; ++index) std::getline(cells, words.back(), ',');
    }
    return words;
}

inline std::vector<double> standard_column(const std::string& name, int column) {
    const std::vector<std::string> words = standard_words(name, column);
    std::vector<double> values(words.size());
    std::transform(words.begin(), words.end(), values.begin(), [](const std::string& word) { return std::stod(word); });
    return values;
}

/// The exact frequency of each row of IEC 61672-1's table of weightings; empty if the table is not there.
inline std::vector<double> weighting_tones_hz() {
    std::vector<double> tones_hz;
    for (const double band : standard_column("iec_61672_1_2013.csv", 0))
        tones_hz.push_back(1000 * std::pow(10, band / 10));
    return tones_hz;
}

}  // namespace spectrad::test
