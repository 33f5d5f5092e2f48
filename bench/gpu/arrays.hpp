#pragma once

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <stdexcept>
#include <string>
#include <vector>

#include "dsp/backend/processor.hpp"

namespace spectrad::bench {

/// The raw files through which the driver gives inputs and checks results. With no folder, inputs are noise and results
/// are dropped.
struct Arrays {
    std::string folder;

    template <typename T>
    std::vector<T> load(const std::string& name, std::int64_t size) const {
        std::vector<T> values(size);
        if (folder.empty()) {
            std::generate(values.begin(), values.end(), [state = std::uint64_t{1}]() mutable {
                state = state * 6364136223846793005U + 1;
                return static_cast<T>(static_cast<int>(state >> 49U) - 16384);
            });
            return values;
        }
        std::ifstream file{folder + "/" + name, std::ios::binary};
        if (!file.read(reinterpret_cast<char*>(values.data()), sizeof(T) * size)) {
            throw std::runtime_error("cannot read " + std::to_string(size) + " values of " + folder + "/" + name);
        }
        return values;
    }

    /// How many values a file holds, or without a folder `usual`.
    template <typename T>
    std::int64_t count(const std::string& name, std::int64_t usual) const {
        if (folder.empty()) return usual;
        return std::ifstream{folder + "/" + name, std::ios::binary | std::ios::ate}.tellg() / sizeof(T);
    }

    /// Keeps up to 257 rows, spread evenly from the first to the last: the whole can be a gigabyte.
    void save_result(Processor& processor, const void* on_device, std::int64_t rows, std::size_t row_bytes) const {
        if (folder.empty()) return;
        const std::int64_t kept = std::min<std::int64_t>(rows, 257);
        std::vector<char> row(row_bytes);
        std::ofstream file{folder + "/result", std::ios::binary};
        for (std::int64_t index = 0; index < kept; ++index) {
            const std::int64_t which = index * (rows - 1) / std::max<std::int64_t>(1, kept - 1);
            processor.copy(row.data(), static_cast<const char*>(on_device) + which * row_bytes, row_bytes, nullptr);
            file.write(row.data(), static_cast<std::streamsize>(row.size()));
        }
        if (!file.flush()) throw std::runtime_error("cannot write " + folder + "/result");
    }
};

}  // namespace spectrad::bench
