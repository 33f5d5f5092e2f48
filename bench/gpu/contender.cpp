// spectrad's side of compare.py. It also runs by hand, on noise, as under a profiler.

#include <iostream>

#include "bench/gpu/works.hpp"
#include "dsp/cuda/gpu.hpp"

namespace spectrad::bench {
namespace {

constexpr const char* usage = R"(usage: gpu_contender [cufft|fused WORK [--rounds N] [--arrays FOLDER]]

With no arguments, it names the GPU, or says why there is none and fails.
Otherwise it prints the microseconds for one call of the work, and for its floor. WORK is one of:

  power CHANNELS FFT_SIZE FRAMES                  power 8 1024 65536
  mel CHANNELS FFT_SIZE FRAMES                    mel 8 1024 65536
  hop CHANNELS FFT_SIZE                           hop 8 1024
  fir CHANNELS TAPS BLOCK                         fir 32 16384 256
  bank BATCH CHANNELS SIDE KERNELS KERNEL_SIDE    bank 500 1 28 50 5, bank 64 8 128 32 31
  direction MICROPHONES AZIMUTHS ELEVATIONS       direction 64 128 32

--rounds N       of timing: 15 by default, and with 0 it does the work once and no more
--arrays FOLDER  reads the inputs there, writes the result there, prints a line, and times only if it then reads one)";

Contest set_up(const Setting& setting, const std::string& work, const std::vector<int>& n) {
    if (setting.kernels != "cufft" && setting.kernels != "fused") throw std::invalid_argument(usage);
    if (std::any_of(n.begin(), n.end(), [](int size) { return size < 1; })) throw std::invalid_argument(usage);
    if (work == "power" && n.size() == 3) return power_contest(setting, n[0], n[1], n[2]);
    if (work == "mel" && n.size() == 3) return mel_contest(setting, n[0], n[1], n[2]);
    if (work == "hop" && n.size() == 2) return hop_contest(setting, n[0], n[1]);
    if (work == "fir" && n.size() == 3) return fir_contest(setting, n[0], n[1], n[2]);
    if (work == "bank" && n.size() == 5) return bank_contest(setting, n[0], n[1], n[2], n[3], n[4]);
    if (work == "direction" && n.size() == 3) return direction_contest(setting, n[0], n[1], n[2]);
    throw std::invalid_argument(usage);
}

bool is_told_to_time() {
    std::cout << "written" << std::endl;
    std::string line;
    return static_cast<bool>(std::getline(std::cin, line));
}

void contend(const std::vector<std::string>& words) {
    if (words.size() < 2) throw std::invalid_argument(usage);
    Setting setting{words[0], {}};
    std::vector<int> sizes;
    int rounds = 15;
    for (std::size_t index = 2; index < words.size(); ++index) {
        if (words[index] == "--arrays") {
            setting.arrays.folder = words.at(++index);
        } else if (words[index] == "--rounds") {
            rounds = std::stoi(words.at(++index));
        } else {
            sizes.push_back(std::stoi(words[index]));
        }
    }
    const Contest contest = set_up(setting, words[1], sizes);
    if (rounds < 1 || (!setting.arrays.folder.empty() && !is_told_to_time())) return;
    const std::vector<double> seconds = time_in_turns({contest.spectrad, contest.floor}, rounds);
    std::cout << "spectrad " << 1e6 * seconds[0] << " us, floor " << 1e6 * seconds[1] << " us\n";
}

int name_gpu() {
    const GpuSearch search = find_gpu();
    std::cout << (search.found ? search.gpu.name : search.why_not) << '\n';
    return search.found ? 0 : 1;
}

}  // namespace
}  // namespace spectrad::bench

int main(int argc, char** argv) {
    try {
        if (argc == 1) return spectrad::bench::name_gpu();
        spectrad::bench::contend({argv + 1, argv + argc});
        return 0;
    } catch (const std::exception& error) {
        std::cerr << "gpu_contender: " << error.what() << '\n';
        return 1;
    }
}
