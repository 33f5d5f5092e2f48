#pragma once

#include <optional>
#include <string>

namespace spectrad::test {

/// Removed, with the files in it, when destroyed.
class TempDirectory {
public:
    TempDirectory();
    TempDirectory(const TempDirectory&) = delete;
    TempDirectory& operator=(const TempDirectory&) = delete;
    ~TempDirectory();

    std::string path(const std::string& name) const { return directory_ + "/" + name; }
    /// Returns the file's path.
    std::string write(const std::string& name, const std::string& contents) const;

private:
    std::string directory_ = "/tmp/spectrad-test-XXXXXX";  ///< Short, as a socket's path must be.
};

std::string read_file(const std::string& path);

/// The bytes of a recording of one 16-bit value, in Sun's format, whose header is the shortest.
std::string steady_au_file(int rate_hz, int channels, int samples);

/// Where the test programs and the ALSA plugin were built. Found at run time, so that a build can be carried elsewhere.
std::string tests_directory();

/// A file of outside audio, if it is there. SPECTRAD_TEST_DATA names the folder, in the environment or to CMake.
std::optional<std::string> data_file(const std::string& name);

}  // namespace spectrad::test
