#pragma once

#include <string>

namespace spectrad {

/// An ONNX file that has been found to be only data, with the files of weights that it names.
struct ModelFile {
    /// Throws InputError if it is damaged, is larger than this, holds compiled code, or reaches outside its folder.
    ModelFile(const std::string& path, double most_bytes);

    std::string digest;  ///< It changes when any of the files does.
    double bytes = 0;
};

}  // namespace spectrad
