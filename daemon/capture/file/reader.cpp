#include "daemon/capture/file/reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "daemon/capture/file/filler.hpp"
#include "daemon/capture/file/guano.hpp"
#include "daemon/capture/file/start_time.hpp"
#include "daemon/common/errors.hpp"
#include "daemon/common/text.hpp"

namespace spectrad::audio_file {
namespace {

/// What a codec may leave of its own: the rest of a block, an empty last page, or part of an MPEG frame.
constexpr std::int64_t codec_leftover_bytes = 128;
constexpr std::int64_t mpeg_leftover_bytes = 2048;
constexpr std::int64_t largest_block_bytes = 65536;
/// As far as libmpg123 looks for a first frame.
constexpr std::int64_t mpeg_search_bytes = 65536;

const char* const convert = "if it plays, convert it first, as with `ffmpeg -i FILE new.flac`";

std::int64_t skip_one(const Bytes& bytes, std::int64_t offset) {
    const std::int64_t next = skip_metadata(bytes, offset);
    return next > offset ? next : skip_padding(bytes, offset);
}

std::unique_ptr<Decoder> find_mpeg(const Bytes& bytes, std::int64_t offset) {
    const std::string text = bytes.peek(offset, mpeg_search_bytes);
    for (std::size_t at = 0; at < text.size(); ++at) {
        // From a false one, the decoder searches on by itself.
        if (Decoder::has_mpeg_frame(text, at)) return Decoder::open(bytes, offset + static_cast<std::int64_t>(at));
    }
    return nullptr;
}

/// Random bytes leap by two thirds of full scale from sample to sample, on average. No sound does.
bool sounds_like_audio(Decoder& decoder) {
    const InputFormat& format = decoder.format();
    const int samples = std::max(2, 4096 / format.channels);
    std::vector<char> raw(format.sample_bytes() * samples);
    const int values = decoder.read(raw.data(), samples) * format.channels;
    double leaps = 0;
    bool is_finite = true;
    with_format(format.format, [&](auto constant) {
        const auto at = [&](int index) { return load_value<decltype(constant)::value>(raw.data(), index); };
        for (int index = 0; index < values; ++index) {
            is_finite = is_finite && is_audio(at(index));
            if (index >= format.channels) leaps += std::abs(at(index) - at(index - format.channels));
        }
    });
    return values > 0 && is_finite && leaps <= 0.6 * values && decoder.rewind();
}

}  // namespace

Reader::Reader(const std::string& path)
    : bytes_(path),
      decoder_(open_first()),
      stored_(decoder_->format()),
      format_(stored_),
      first_begin_(decoder_->window().begin()),
      length_hint_(decoder_->length().value_or(0)),
      start_ns_(start_time(read_metadata(*decoder_, path))) {
    if (format_.channels > max_channels) {
        bytes_.refuse(fmt::format("it has {} channels, and the limit is {}", format_.channels, max_channels));
    }
    const std::int64_t rate_hz = std::int64_t{format_.rate_hz} * time_expansion(bytes_, *decoder_);
    if (rate_hz > max_rate_hz) {
        bytes_.refuse(fmt::format("its rate is {} Hz{}, and the limit is {} Hz", rate_hz,
                                  rate_hz == format_.rate_hz ? "" : " by its GUANO `TE`", max_rate_hz));
    }
    format_.rate_hz = static_cast<int>(rate_hz);
}

std::unique_ptr<Decoder> Reader::open_first() const {
    std::int64_t offset = 0;
    int error = SF_ERR_UNRECOGNISED_FORMAT;
    for (std::int64_t next = 0; next < bytes_.size();) {
        offset = next;
        // libsndfile skips a tag too, but then loses its place.
        if (bytes_.peek(offset, 3) != "ID3") {
            if (auto decoder = Decoder::open(bytes_, offset)) return decoder;
            error = sf_error(nullptr);
            if (error != SF_ERR_UNRECOGNISED_FORMAT) break;
        }
        next = bytes_.peek(offset, 3) == "ID3" ? skip_metadata(bytes_, offset) : skip_padding(bytes_, offset);
        if (next == offset) break;
    }
    // A stream that was saved from its middle has only its name, or a tag, to say what it is.
    const std::string name = lower_case(bytes_.path());
    if (bytes_.peek(0, 3) == "ID3" || (name.size() > 4 && name.compare(name.size() - 4, 4, ".mp3") == 0)) {
        if (auto decoder = find_mpeg(bytes_, offset)) return decoder;
    }
    if (bytes_.error() != 0) bytes_.refuse(errno_text(bytes_.error()));
    if (bytes_.size() == 0) bytes_.refuse("it is empty");
    const std::string reason = sf_error_number(error);
    const bool is_foreign = error == SF_ERR_UNRECOGNISED_FORMAT || error == SF_ERR_UNSUPPORTED_ENCODING ||
                            reason.find("unimplemented") != std::string::npos;
    bytes_.refuse(
        fmt::format("{} ({}); ffmpeg can decode M4A, video and much else to a pipe, for input.pipe or `analyze -`",
                    is_foreign ? "it is not audio of a kind that libsndfile reads, such as WAV or FLAC"
                               : "it is damaged, or has a codec that libsndfile lacks",
                    reason));
}

int Reader::read(void* into, int max_samples) {
    while (!has_ended_) {
        const int samples = decoder_->read(into, max_samples);
        position_ += samples;
        if (samples > 0) return samples;
        std::unique_ptr<Decoder> next = move_on();
        if (bytes_.error() != 0) {
            damage_ = fmt::format("{}: cannot read on after sample {}: {}", bytes_.path(), position_,
                                  errno_text(bytes_.error()));
        }
        has_ended_ = !next || !damage_.empty();
        if (!has_ended_) decoder_ = std::move(next);
    }
    return 0;
}

void Reader::rewind() {
    if (decoder_->window().begin() != first_begin_ || !decoder_->rewind()) {
        std::unique_ptr<Decoder> first = Decoder::open(bytes_, first_begin_);
        if (!first || !(first->format() == stored_)) return;  // It has been written over.
        decoder_ = std::move(first);
    }
    position_ = 0;
    has_ended_ = false;
    is_repeating_ = true;
}

std::unique_ptr<Decoder> Reader::move_on() {
    is_cut_off_ = is_cut_off_ || decoder_->is_short();
    return is_plain(decoder_->info()) ? after_plain() : after_codec();
}

std::unique_ptr<Decoder> Reader::after_plain() {
    const Window& window = decoder_->window();
    // Up to a pad byte, or part of a sample.
    const std::int64_t sample_bytes = stored_bytes(decoder_->info());
    for (std::int64_t skipped = 0; skipped < std::max<std::int64_t>(2, sample_bytes); ++skipped) {
        if (const auto end = end_of_filler(window.reached() + skipped)) return join(*end);
    }
    if (std::unique_ptr<Decoder> more = decoder_->carry_on(); more && sounds_like_audio(*more)) {
        if (!covered_samples_) covered_samples_ = position_;
        return more;
    }
    pass_over(window.reached(), window.end(), *decoder_,
              "they follow the header's audio, and do not look like more of it; if they are, `sox --ignore-length` "
              "repairs the file");
    return join(window.end());
}

std::unique_ptr<Decoder> Reader::after_codec() {
    const Window& window = decoder_->window();
    const std::optional<std::int64_t> end = end_of_filler_after_codec();
    if (decoder_->is_flac() && is_flac_damaged(/*has_content_left=*/!end)) {
        damage_ = fmt::format("{}: damaged soon after sample {} ({}); repair the file or cut that part out",
                              bytes_.path(), position_, sf_error_number(decoder_->error()));
        return nullptr;
    }
    if (end && *end > window.begin()) return join(*end);

    // The part of a block at which a file was cut cannot be decoded.
    if (decoder_->is_short() && window.end() - window.reached() < largest_block_bytes) return join(window.end());

    std::int64_t begin = std::max(window.reached(), window.begin() + 1);
    std::int64_t resumption = window.end();
    if (decoder_->is_mpeg()) {
        while (skip_one(bytes_, begin) > begin) begin = skip_one(bytes_, begin);
        if (const auto next = find_mpeg(bytes_, begin)) resumption = next->window().begin();
        if (resumption == bytes_.size() && resumption - begin < mpeg_leftover_bytes) return nullptr;
    }
    pass_over(begin, resumption, *decoder_, fmt::format("the decoder stops there; {}", convert));
    return join(resumption);
}

bool Reader::is_flac_damaged(bool has_content_left) const {
    if (decoder_->error() == SF_ERR_NO_ERROR || decoder_->position() == decoder_->length()) return false;
    // An unfinished file may end in whatever the disk held before.
    if (!decoder_->is_short()) return has_content_left && decoder_->has_audio_after_error();
    constexpr int sure_bytes = 16;
    const std::int64_t end = decoder_->window().end();
    return has_content_left || skip_padding(bytes_, end - sure_bytes) < end;
}

std::unique_ptr<Decoder> Reader::join(std::int64_t offset) {
    if (offset >= bytes_.size()) return nullptr;
    std::unique_ptr<Decoder> next = Decoder::open(bytes_, offset);
    if (next && next->format() == stored_) return next;
    if (next) {
        const InputFormat& other = next->format();
        pass_over(offset, bytes_.size(), *next,
                  fmt::format("a recording of another format ({} channels of {} at {} Hz) begins there, at byte {}; "
                              "split the file there",
                              other.channels, name_of(other.format), other.rate_hz, offset));
    } else if (!decoder_->is_mpeg() || bytes_.size() - offset >= mpeg_leftover_bytes) {
        pass_over(offset, bytes_.size(), *decoder_,
                  fmt::format("a recording that libsndfile cannot open begins there; {}", convert));
    }
    return nullptr;
}

std::optional<std::int64_t> Reader::end_of_filler(std::int64_t offset) const {
    const std::string magic = bytes_.peek(decoder_->window().begin(), 2);
    while (offset < bytes_.size()) {
        const std::string head = bytes_.peek(offset, 4);
        const bool is_tag = starts_with(head, "ID3");
        if (offset == decoder_->window().end()) return offset;
        if (decoder_->is_mpeg() && Decoder::has_mpeg_frame(head, 0)) return offset;
        // Some formats have so little of a signature that audio is taken for them.
        const bool is_likely = starts_with(head, magic) || printable(head) == head;
        if (!is_tag && is_likely && Decoder::has_header(bytes_, offset)) return offset;
        const std::int64_t next = skip_one(bytes_, offset);
        if (next == offset) return std::nullopt;
        offset = next;
    }
    return bytes_.size();
}

std::optional<std::int64_t> Reader::end_of_filler_after_codec() const {
    const Window& window = decoder_->window();
    if (const auto end = end_of_filler(window.reached())) return end;
    if (window.end() - window.reached() <= codec_leftover_bytes) return window.end();
    const std::int64_t first = std::max(window.begin() + 1, window.reached() - Decoder::read_ahead_bytes);
    for (std::int64_t offset = window.reached() + codec_leftover_bytes; offset >= first; --offset) {
        const bool may_start = offset > window.reached() || skip_metadata(bytes_, offset) > window.reached();
        if (const auto end = may_start ? end_of_filler(offset) : std::nullopt) return end;
    }
    return std::nullopt;
}

void Reader::pass_over(std::int64_t begin, std::int64_t end, const Decoder& like, const std::string& reason) {
    if (is_repeating_ || end <= begin) return;
    if (!unread_) unread_ = {position_, reason};
    unread_->bytes += end - begin;
    unread_->seconds += like.seconds_in(end - begin);
}

std::string Reader::warning() const {
    std::vector<std::string> faults;
    if (is_cut_off_)
        faults.emplace_back(
            "the file is cut off, as its header promises more audio than it holds; using what is there");
    if (unread_) {
        const std::string time = unread_->seconds > 0 ? fmt::format(", or about {:.4g} s,", unread_->seconds) : "";
        faults.push_back(fmt::format("after sample {}, {} bytes{} were NOT read: {}", unread_->after_sample,
                                     unread_->bytes, time, unread_->reason));
    }
    return faults.empty() ? "" : fmt::format("{}: {}", bytes_.path(), fmt::join(faults, ". Also, "));
}

std::string Reader::remark() const {
    std::vector<std::string> remarks;
    if (format_.rate_hz != stored_.rate_hz) {
        remarks.push_back(fmt::format("its GUANO metadata says `TE: {}`, so its rate is {} Hz",
                                      format_.rate_hz / stored_.rate_hz, format_.rate_hz));
    }
    if (covered_samples_) {
        remarks.push_back(
            fmt::format("its header covers only {} samples, so those after them were read too", *covered_samples_));
    }
    return remarks.empty() ? "" : fmt::format("{}: {}", bytes_.path(), fmt::join(remarks, ". Also, "));
}

}  // namespace spectrad::audio_file
