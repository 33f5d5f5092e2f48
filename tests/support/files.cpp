#include "tests/support/files.hpp"

#include <ftw.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "daemon/common/errors.hpp"

namespace spectrad::test {

TempDirectory::TempDirectory() {
    check_system(mkdtemp(directory_.data()) == nullptr ? -1 : 0, "make a temporary directory");
}

TempDirectory::~TempDirectory() {
    const auto remove = [](const char* path, const struct stat* /*status*/, int /*type*/, FTW* /*place*/) {
        return std::remove(path);
    };
    nftw(directory_.c_str(), remove, 8, FTW_DEPTH | FTW_PHYS);
}

std::string TempDirectory::write(const std::string& name, const std::string& contents) const {
    std::ofstream{path(name), std::ios::binary} << contents;
    return path(name);
}

std::string read_file(const std::string& path) {
    std::ostringstream contents;
    contents << std::ifstream{path, std::ios::binary}.rdbuf();
    return contents.str();
}

std::string steady_au_file(int rate_hz, int channels, int samples) {
    constexpr int header_bytes = 24;
    constexpr int pcm_16 = 3;
    const int audio_bytes = 2 * channels * samples;
    std::string bytes = ".snd";
    for (const int field : {header_bytes, audio_bytes, pcm_16, rate_hz, channels}) {
        for (int shift = 24; shift >= 0; shift -= 8) bytes += static_cast<char>(field >> shift);
    }
    return bytes + std::string(audio_bytes, '\1');
}

std::string tests_directory() {
    std::string program(4096, '\0');
    program.resize(check_system(readlink("/proc/self/exe", program.data(), program.size()), "find the test program"));
    return program.substr(0, program.rfind('/'));
}

std::optional<std::string> data_file(const std::string& name) {
    const char* directory = std::getenv("SPECTRAD_TEST_DATA");
    const std::string path = std::string{directory != nullptr ? directory : SPECTRAD_TEST_DATA} + "/" + name;
    return access(path.c_str(), R_OK) == 0 ? std::optional<std::string>{path} : std::nullopt;
}

}  // namespace spectrad::test
