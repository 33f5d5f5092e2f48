#include "daemon/common/text.hpp"

#include <fmt/core.h>
#include <iconv.h>

#include <algorithm>
#include <cctype>
#include <cstdint>

namespace spectrad {

std::string printable(const std::string& text) {
    std::string result;
    for (std::size_t index = 0; index < text.size(); ++index) {
        const auto byte = static_cast<unsigned char>(text[index]);
        const auto next = static_cast<unsigned char>(text[index + 1]);
        if (byte == 0xC2 && next >= 0x80 && next < 0xA0) {  // U+0080 to U+009F, which terminals also obey.
            result += fmt::format("\\x{:02x}", next);
            ++index;
        } else if (byte < 0x20 || byte == 0x7F) {
            result += fmt::format("\\x{:02x}", byte);
        } else {
            result += text[index];
        }
    }
    return result;
}

std::string with_weighting(const std::string& unit, const std::string& weighting) {
    return weighting.empty() || weighting == "Z" ? unit : unit + ", " + weighting + "-weighted";
}

std::string lower_case(std::string text) {
    for (char& letter : text) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    return text;
}

std::string trimmed(const std::string& text, const std::string& blanks) {
    const std::size_t first = text.find_first_not_of(blanks);
    return first == std::string::npos ? "" : text.substr(first, text.find_last_not_of(blanks) + 1 - first);
}

std::string utf16_as_utf8(std::string bytes) {
    const bool has_mark = starts_with(bytes, "\xFF\xFE") || starts_with(bytes, "\xFE\xFF");
    if (!has_mark || bytes.compare(2, 2, std::string(2, '\0')) == 0) return bytes;  // UTF-32's starts alike.
    std::string text(2 * bytes.size(), '\0');
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if (reinterpret_cast<std::intptr_t>(converter) == -1) return bytes;
    char* from = bytes.data();
    char* to = text.data();
    std::size_t unread = bytes.size();
    std::size_t room = text.size();
    iconv(converter, &from, &unread, &to, &room);
    iconv_close(converter);
    if (unread > 0) return bytes;
    return text.substr(0, text.size() - room);
}

std::vector<std::string> split_lines(const std::string& text) {
    const std::string mark = "\xEF\xBB\xBF";
    std::vector<std::string> lines;
    for (std::size_t start = starts_with(text, mark) ? mark.size() : 0; start < text.size();) {
        const std::size_t end = std::min(text.find_first_of("\r\n", start), text.size());
        lines.push_back(text.substr(start, end - start));
        start = end + (text.compare(end, 2, "\r\n") == 0 ? 2 : 1);
    }
    return lines;
}

std::string format_bytes(double bytes) {
    if (bytes < 1024) return fmt::format("{:.0f} B", bytes);
    if (bytes < bytes_per_mb) return fmt::format("{:.1f} kB", bytes / 1024);
    return fmt::format("{:.1f} MB", bytes / bytes_per_mb);
}

}  // namespace spectrad
