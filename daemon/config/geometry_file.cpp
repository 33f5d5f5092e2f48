#include "daemon/config/geometry_file.hpp"

#include <expat.h>
#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "daemon/common/errors.hpp"
#include "daemon/common/text.hpp"
#include "daemon/config/table_line.hpp"
#include "dsp/schema/input.hpp"

namespace spectrad {
namespace {

/// A row for each `pos` element, of its attributes x, y and z.
std::vector<TableLine> xml_rows(const std::string& text, const std::string& file) {
    struct Reader {
        std::unique_ptr<XML_ParserStruct, decltype(&XML_ParserFree)> parser{XML_ParserCreate(nullptr), XML_ParserFree};
        std::vector<TableLine> rows{};

        int line() const { return static_cast<int>(XML_GetCurrentLineNumber(parser.get())); }
    } reader;
    XML_Parser parser = reader.parser.get();
    XML_SetUserData(parser, &reader);
    XML_SetStartElementHandler(parser, [](void* data, const char* name, const char** attributes) {
        Reader& own = *static_cast<Reader*>(data);
        if (lower_case(name) != "pos" || own.rows.size() > max_channels) return;
        TableLine& row = own.rows.emplace_back(TableLine{own.line(), std::vector<std::string>(3)});
        for (; *attributes != nullptr; attributes += 2) {
            const std::string key = lower_case(attributes[0]);
            std::string value = attributes[1];
            std::replace(value.begin(), value.end(), ',', '.');
            value.erase(value.find_last_not_of(' ') + 1);
            if (key == "x" || key == "y" || key == "z") row.cells[key[0] - 'x'] = value;
        }
    });
    // An old expat lets entities expand without limit.
    XML_SetEntityDeclHandler(parser, [](void* data, auto... /*declaration*/) {
        XML_StopParser(static_cast<Reader*>(data)->parser.get(), XML_FALSE);
    });
    if (XML_Parse(parser, text.data(), static_cast<int>(text.size()), XML_TRUE) == XML_STATUS_OK) return reader.rows;
    const XML_Error error = XML_GetErrorCode(parser);
    throw InputError(fmt::format("{}:{}: {}; mend the XML", file, reader.line(),
                                 error == XML_ERROR_ABORTED ? "it declares an entity" : XML_ErrorString(error)));
}

/// Without its heading, if it has one.
std::vector<TableLine> table_rows(const std::string& text, const std::string& file) {
    std::vector<TableLine> rows = cut_table_lines(text);
    if (rows.empty() || rows[0].value(0) || rows[0].value(1) || rows[0].value(2)) return rows;
    std::string initials;
    for (const std::string& cell : rows[0].cells) {
        if (cell.find_first_of("xyz") == 0) initials += cell[0];
        if (cell.find("mm") == std::string::npos && cell.find("cm") == std::string::npos) continue;
        throw InputError(fmt::format("{}:{}: the heading names another unit; give metres", file, rows[0].number));
    }
    if (!initials.empty() && initials != "xyz") {
        throw InputError(
            fmt::format("{}:{}: the heading names other columns; give just x, y, z", file, rows[0].number));
    }
    rows.erase(rows.begin());
    return rows;
}

}  // namespace

std::vector<std::array<double, 3>> parse_geometry(const std::string& text, const std::string& file) {
    const std::string plain = utf16_as_utf8(text);
    const std::size_t start = plain.find_first_not_of(" \t\r\n\xEF\xBB\xBF");
    const bool is_xml = start != std::string::npos && plain[start] == '<';
    const std::vector<TableLine> rows = is_xml ? xml_rows(text, file) : table_rows(plain, file);
    if (rows.empty() || rows.size() > max_channels) {
        throw InputError(fmt::format("{} has {} microphones; give 1 to {}, each a row of x, y, z or a <pos> element",
                                     file, rows.empty() ? "no" : "too many", max_channels));
    }
    std::vector<std::array<double, 3>> places;
    for (const TableLine& row : rows) {
        std::array<double, 3>& place = places.emplace_back();
        for (std::size_t axis = 0; axis < place.size(); ++axis) {
            const std::optional<double> metres = row.cells.size() == place.size() ? row.value(axis) : std::nullopt;
            if (!metres || std::abs(*metres) > any_coordinate_m.max) {
                throw InputError(fmt::format("{}:{}: expected just x, y and z, in metres and within {} of the origin",
                                             file, row.number, any_coordinate_m.max));
            }
            place[axis] = *metres;
        }
    }
    return places;
}

}  // namespace spectrad
