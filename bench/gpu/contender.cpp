// spectrad's side of compare.py. It also runs by hand, on noise, as under a profiler.

#include <algorithm>
#include <iostream>
#include <map>

#include "bench/gpu/confine.hpp"
#include "bench/gpu/works.hpp"
#include "dsp/cuda/gpu.hpp"

namespace spectrad::bench {
namespace {

constexpr const char* usage = R"(usage: gpu_contender [cufft|fused WORK [OPTION...]]

With no arguments, it names the GPU, or says why there is none and fails.
Otherwise it prints the microseconds for one call of the work, and for its floor. WORK is one of:

  power CHANNELS FFT_SIZE FRAMES                  power 8 1024 65536
  mel CHANNELS FFT_SIZE FRAMES                    mel 8 1024 65536
  whisper RATE_HZ FRAMES                          whisper 16000 524288
  kaldi RATE_HZ FRAMES                            kaldi 48000 131072
  resample CHANNELS OUTPUTS                       resample 8 1048576
  meter CHANNELS                                  meter 256
  hop CHANNELS FFT_SIZE                           hop 8 1024
  travel CHANNELS FFT_SIZE FRAMES BITS            travel 8 1024 4096 16
  direction MICROPHONES AZIMUTHS ELEVATIONS       direction 64 128 32
  camera MICROPHONES SIDE                         camera 64 100
  beams MICROPHONES BEAMS                         beams 6 4
  fir CHANNELS TAPS BLOCK                         fir 32 16384 256
  bank BATCH CHANNELS SIDE KERNELS KERNEL_SIDE    bank 500 1 28 50 5, bank 64 8 128 32 31

--multiprocessors N  confines it to so many
--rounds N           of timing: 15 by default, and with 0 it does the work once and no more
--arrays FOLDER      reads the inputs there, writes the result there, prints a line, and times if it then reads one)";

Contest set_up(const Setting& setting, const std::string& work, const Sizes& sizes) {
    // By their names, and how many sizes they take.
    const std::map<std::pair<std::string, std::size_t>, Contest (*)(const Setting&, const Sizes&)> contests{
        {{"power", 3}, power_contest},   {{"mel", 3}, mel_contest},           {{"whisper", 2}, whisper_contest},
        {{"kaldi", 2}, kaldi_contest},   {{"resample", 2}, resample_contest}, {{"meter", 1}, meter_contest},
        {{"hop", 2}, hop_contest},       {{"travel", 4}, travel_contest},     {{"direction", 3}, direction_contest},
        {{"camera", 2}, camera_contest}, {{"beams", 2}, beams_contest},       {{"fir", 3}, fir_contest},
        {{"bank", 5}, bank_contest}};
    const auto contest = contests.find({work, sizes.size()});
    if (contest == contests.end() || (setting.kernels != "cufft" && setting.kernels != "fused") ||
        *std::min_element(sizes.begin(), sizes.end()) < 1) {
        throw std::invalid_argument(usage);
    }
    return contest->second(setting, sizes);
}

bool is_told_to_time() {
    std::cout << "written" << std::endl;
    std::string line;
    return static_cast<bool>(std::getline(std::cin, line));
}

void contend(const std::vector<std::string>& words) {
    if (words.size() < 2) throw std::invalid_argument(usage);
    Setting setting{words[0], {}};
    Sizes sizes;
    int rounds = 15;
    for (std::size_t index = 2; index < words.size(); ++index) {
        if (words[index] == "--arrays") {
            setting.arrays.folder = words.at(++index);
        } else if (words[index] == "--multiprocessors") {
            confine_to(std::stoi(words.at(++index)));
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
