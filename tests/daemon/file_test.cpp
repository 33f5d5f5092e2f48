#include <fmt/core.h>
#include <gtest/gtest.h>
#include <sndfile.h>

#include <set>

#include "daemon/capture/open.hpp"
#include "tests/support/dice.hpp"
#include "tests/support/files.hpp"

namespace spectrad::test {
namespace {

using Values = std::vector<float>;

/// A container and a coding that this libsndfile writes.
struct Coding {
    SF_INFO info;
    std::string name;

    int container() const { return info.format & SF_FORMAT_TYPEMASK; }
};

std::vector<SF_FORMAT_INFO> listed_formats(int count_command, int item_command) {
    int count = 0;
    sf_command(nullptr, count_command, &count, sizeof count);
    std::vector<SF_FORMAT_INFO> formats(count);
    for (int index = 0; index < count; ++index) {
        formats[index].format = index;
        sf_command(nullptr, item_command, &formats[index], sizeof(SF_FORMAT_INFO));
    }
    return formats;
}

/// RAW has no header, and that of SD2 is in another file.
std::vector<Coding> all_codings(Dice& dice) {
    std::vector<Coding> codings;
    for (const SF_FORMAT_INFO& container : listed_formats(SFC_GET_FORMAT_MAJOR_COUNT, SFC_GET_FORMAT_MAJOR)) {
        if (container.format == SF_FORMAT_RAW || container.format == SF_FORMAT_SD2) continue;
        for (const SF_FORMAT_INFO& coding : listed_formats(SFC_GET_FORMAT_SUBTYPE_COUNT, SFC_GET_FORMAT_SUBTYPE)) {
            const int endian = dice.flip() ? SF_ENDIAN_BIG : SF_ENDIAN_LITTLE;
            SF_INFO info{0, 16000, dice.roll(1, 3), container.format | coding.format | endian, 0, 0};
            if (sf_format_check(&info) == 0 || dice.flip()) info.format -= endian;
            // libsndfile's own reading of 24-bit PAF goes wrong with three channels.
            if (sf_format_check(&info) == 0 || container.format == SF_FORMAT_PAF) info.channels = 1;
            if (sf_format_check(&info) == 0) continue;
            codings.push_back({info, fmt::format("{}, {}, format {:#x}, {} channels", container.name, coding.name,
                                                 info.format, info.channels)});
        }
    }
    return codings;
}

/// A file, what libsndfile alone reads of it, and its bytes from before it was closed.
struct Original {
    std::string bytes;
    std::string unfinished;
    Values values;
};

/// The header is brought up to date after `stale_at` samples, if at all. Empty if it cannot be written after all.
Original write_original(const TempDirectory& folder, const Coding& coding, Dice& dice, int samples, int stale_at) {
    // libsndfile itself drops part of a block of SDS, and makes one of GSM up after an odd number of them.
    if (coding.container() == SF_FORMAT_SDS || (coding.info.format & SF_FORMAT_SUBMASK) == SF_FORMAT_GSM610) {
        samples -= samples % 1920;
    }
    SF_INFO info = coding.info;
    const std::string path = folder.path("original");
    SNDFILE* file = sf_open(path.c_str(), SFM_WRITE, &info);
    if (file == nullptr) return {};
    // Loud at first and then quiet, so that a length guessed from the first bit rate is wrong.
    Values values;
    for (int index = 0; index < samples * info.channels; ++index) {
        const double noise = dice.roll(-1000, 1000) * (index < samples / 4 ? 3e-4 : 1e-5);
        values.push_back(static_cast<float>(noise + 0.2 * std::sin(0.05 * index)));
    }
    sf_writef_float(file, values.data(), stale_at);
    // Asked to update a Vorbis header, libsndfile makes a second encoder, and leaks the first.
    const bool is_vorbis = (coding.info.format & SF_FORMAT_SUBMASK) == SF_FORMAT_VORBIS;
    if (stale_at > 0 && !is_vorbis) sf_command(file, SFC_UPDATE_HEADER_NOW, nullptr, 0);
    sf_writef_float(file, &values[stale_at * info.channels], samples - stale_at);
    Original original;
    original.unfinished = read_file(path);
    sf_close(file);
    original.bytes = read_file(path);

    info = {};
    file = sf_open(path.c_str(), SFM_READ, &info);
    if (file == nullptr) return {};
    original.values.resize(info.frames * info.channels);
    original.values.resize(
        sf_read_float(file, original.values.data(), static_cast<sf_count_t>(original.values.size())));
    sf_close(file);
    return original;
}

struct Outcome {
    Values values;
    std::string warning;
    bool is_refused = false;

    bool says(const char* words) const { return warning.find(words) != std::string::npos; }

    /// How many of its first values are those, to a step of 16 bits: SDS holds more bits than it names.
    std::size_t agrees_with(const Values& right) const {
        const auto is_near = [](float a, float b) { return std::abs(a - b) <= 0x1p-15; };
        return std::mismatch(values.begin(), values.end(), right.begin(), right.end(), is_near).first - values.begin();
    }
};

Outcome read_bytes(const TempDirectory& folder, const std::string& bytes, Dice& dice) {
    InputSettings settings{InputKind::file, folder.write("changed", bytes)};
    settings.pace = false;
    std::unique_ptr<Source> source;
    try {
        source = open_file(settings);
    } catch (const InputError& error) {
        return {{}, error.what(), true};
    }
    const InputFormat format = source->format();
    const int batch = dice.roll(100, 9000);
    std::vector<char> raw(format.sample_bytes() * batch);
    Outcome outcome;
    Read read;
    while ((read = source->read(raw.data(), batch)).status == ReadStatus::ok) {
        with_format(format.format, [&](auto constant) {
            for (int index = 0; index < read.samples * format.channels; ++index) {
                outcome.values.push_back(load_value<decltype(constant)::value>(raw.data(), index));
            }
        });
    }
    outcome.warning = source->trouble();
    outcome.is_refused = read.status == ReadStatus::bad_data;
    return outcome;
}

std::ostream& operator<<(std::ostream& out, const Outcome& outcome) {
    return out << outcome.values.size() << " values; " << outcome.warning;
}

/// These take everything to the end of the file for audio, as their headers hold no length that libsndfile heeds.
bool has_length(const Coding& coding) {
    const std::set<int> endless{SF_FORMAT_AVR,  SF_FORMAT_IRCAM, SF_FORMAT_MAT5, SF_FORMAT_MPC2K,
                                SF_FORMAT_NIST, SF_FORMAT_PAF,   SF_FORMAT_PVF,  SF_FORMAT_SVX,
                                SF_FORMAT_VOC,  SF_FORMAT_W64,   SF_FORMAT_WVE,  SF_FORMAT_XI};
    const bool is_au_codec =
        coding.container() == SF_FORMAT_AU && (coding.info.format & SF_FORMAT_SUBMASK) > SF_FORMAT_ALAW;
    return endless.count(coding.container()) == 0 && !is_au_codec;
}

/// HTK is known only by its size, and VOC is refused unless that is right.
bool needs_its_size(const Coding& coding) {
    return coding.container() == SF_FORMAT_HTK || coding.container() == SF_FORMAT_VOC;
}

class Recordings : public testing::Test {
protected:
    template <typename Check>
    void for_every_coding(unsigned seed, bool has_stale_header, const Check& check) {
        dice_ = Dice{seed + 10U * GTEST_FLAG_GET(random_seed)};
        int tried = 0;
        for (const Coding& coding : all_codings(dice_)) {
            SCOPED_TRACE(coding.name);
            const bool is_lossy = coding.container() >= SF_FORMAT_OGG && coding.container() != SF_FORMAT_RF64;
            const int samples = dice_.roll(10000, 14000) * (is_lossy ? 6 : 1);  // Many frames or pages.
            const int stale_at = has_stale_header ? dice_.roll(1, samples / 3) : 0;
            const Original original = write_original(folder_, coding, dice_, samples, stale_at);
            if (original.values.empty()) continue;
            check(coding, original);
            ++tried;
        }
        EXPECT_GT(tried, 80);
    }

    Outcome read(const std::string& bytes) { return read_bytes(folder_, bytes, dice_); }
    int roll(int low, int high) { return dice_.roll(low, high); }

    /// All of `right`, with no word against it; or, where `may_stop`, a true part and the words that say so.
    static void expect_whole(const Outcome& outcome, const Values& right, bool may_stop = false) {
        if (may_stop && outcome.values.size() < right.size()) {
            EXPECT_TRUE(outcome.is_refused || outcome.says("NOT read")) << outcome << " of " << right.size();
            return;
        }
        EXPECT_EQ(outcome.agrees_with(right), right.size()) << outcome;
        EXPECT_EQ(outcome.warning, "");
    }

private:
    TempDirectory folder_;
    Dice dice_{0};
};

TEST_F(Recordings, ThatAreIntactAreReadAsLibsndfileReadsThem) {
    for_every_coding(1, false, [&](const Coding& /*coding*/, const Original& original) {
        const Outcome outcome = read(original.bytes);
        expect_whole(outcome, original.values);
        EXPECT_EQ(outcome.values.size(), original.values.size());
    });
}

TEST_F(Recordings, ThatArePaddedAreReadWhole) {
    const std::string id3 = std::string{"ID3\3\0\0\0\0\2\0", 10} + std::string(256, 'x');
    for_every_coding(2, false, [&](const Coding& coding, const Original& original) {
        const std::string zeros(roll(1, 100000), '\0');
        for (const std::string& before : {std::string(roll(1, 900), '\0'), id3}) {
            if (original.bytes[0] == '\0' && before != id3) continue;  // Nothing tells where these begin.
            SCOPED_TRACE("before: " + before.substr(0, 3));
            expect_whole(read(before + original.bytes), original.values);
        }
        if (needs_its_size(coding)) return;
        for (const std::string& after :
             {zeros, std::string(3000, '\xFF'), "TAG" + std::string(125, '\1'), id3 + zeros}) {
            if (!has_length(coding) && after != zeros) continue;
            SCOPED_TRACE(fmt::format("after: {} bytes", after.size()));
            const Outcome outcome = read(original.bytes + after);
            expect_whole(outcome, original.values);
            EXPECT_TRUE(outcome.values.size() == original.values.size() || !has_length(coding)) << outcome;
        }
    });
}

TEST_F(Recordings, ThatAreJoinedAreReadAsOne) {
    for_every_coding(3, false, [&](const Coding& coding, const Original& first) {
        const TempDirectory other;
        Dice dice{4};
        const Original second = write_original(other, coding, dice, roll(3000, 9000), 0);
        Values right = first.values;
        for (const Original* next : {&second, &first})
            right.insert(right.end(), next->values.begin(), next->values.end());
        const Outcome outcome = read(first.bytes + second.bytes + first.bytes);
        expect_whole(outcome, right, coding.container() == SF_FORMAT_HTK);
        EXPECT_LE(outcome.values.size(), right.size());
    });
}

TEST_F(Recordings, ThatAreCutGiveWhatIsThereAndSaySo) {
    for_every_coding(5, false, [&](const Coding& coding, const Original& original) {
        const int percent = roll(70, 95);
        const Outcome outcome = read(original.bytes.substr(0, original.bytes.size() * percent / 100));
        if (outcome.is_refused && needs_its_size(coding)) return;
        // The loud first quarter takes up to two thirds of a compressed file.
        EXPECT_GT(outcome.agrees_with(original.values), original.values.size() / 4) << outcome;
        EXPECT_TRUE(outcome.says("cut off") || !has_length(coding)) << outcome;
        EXPECT_FALSE(outcome.says("NOT read")) << outcome;
    });
}

TEST_F(Recordings, ThatWereLeftUnfinishedGiveWhatWasWrittenOrSaySo) {
    for (const bool has_stale_header : {false, true}) {
        for_every_coding(6, has_stale_header, [&](const Coding& coding, const Original& original) {
            const Outcome outcome = read(original.unfinished);
            // An encoder holds back up to a block, or two Ogg pages.
            const std::size_t held_back = (coding.container() == SF_FORMAT_OGG ? 50000 : 4608) * coding.info.channels;
            const bool is_whole = outcome.values.size() + held_back >= original.values.size();
            EXPECT_NE(is_whole, outcome.is_refused || outcome.says("NOT read"))
                << outcome << " of " << original.values.size();
            const bool is_plain = (coding.info.format & SF_FORMAT_SUBMASK) <= SF_FORMAT_ALAW &&
                                  !needs_its_size(coding) && coding.container() != SF_FORMAT_SDS;
            EXPECT_TRUE(is_whole || !is_plain) << outcome;
            EXPECT_TRUE(!is_plain || outcome.agrees_with(original.values) == outcome.values.size()) << outcome;
        });
    }
}

}  // namespace
}  // namespace spectrad::test
