// Turns YAML into the nodes of document.hpp.

#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <map>
#include <set>
#include <sstream>
#include <utility>

#include "daemon/common/errors.hpp"
#include "daemon/common/text.hpp"
#include "daemon/config/document.hpp"
#include "daemon/config/typing_faults.hpp"

namespace spectrad {
namespace {

// No real config comes near these, but a few lines of aliases can expand to gigabytes.
constexpr std::size_t max_depth = 16;
constexpr std::size_t max_expanded_bytes = 32 * max_config_bytes;

/// yaml-cpp takes no lone CR for the end of a line. And 0.6.2 reads past its last token if that is a tag or an anchor,
/// as in `--set node=!roof`, so there is an end marker.
std::string for_yaml_cpp(const std::string& text) {
    const bool is_utf16_or_32 = text.find('\0') < 4;
    if (text.empty() || is_utf16_or_32) return text;
    return fmt::format("{}\n...\n", fmt::join(split_lines(text), "\n"));
}

/// yaml-cpp gives the escapes `\_` and `\N` as one byte of Latin-1, and every other as UTF-8.
std::string with_escapes_in_utf8(const std::string& text) {
    std::string mended;
    int awaited = 0;  // The bytes still to come of one character.
    for (const char letter : text) {
        const auto byte = static_cast<unsigned char>(letter);
        if (awaited == 0 && (byte == 0xA0 || byte == 0x85)) mended += '\xC2';
        const int announced =
            static_cast<int>(byte >= 0xC0) + static_cast<int>(byte >= 0xE0) + static_cast<int>(byte >= 0xF0);
        awaited = byte >= 0x80 && byte < 0xC0 ? std::max(awaited - 1, 0) : announced;
        mended += letter;
    }
    return mended;
}

/// Builds nodes as the parser meets them, so that a limit stops the parser too. Left to load a whole document, yaml-cpp
/// calls deep nesting a "bad file", or before 0.7 overflows the stack.
class Builder final : public YAML::EventHandler {
public:
    /// Text with no lines of its own, such as a `--set`, has no `faults`.
    Builder(std::string file, const TypingFaults* faults) : file_(std::move(file)), faults_(faults) {}

    /// The one document that is not empty, if there is one. Throws YAML::Exception and InputError.
    Node build(const std::string& text) {
        root_.place = place_of({});
        has_latin1_escapes_ = text.find("\\_") != std::string::npos || text.find("\\N") != std::string::npos;
        std::istringstream stream{for_yaml_cpp(text)};
        YAML::Parser parser{stream};
        while (parser.HandleNextDocument(*this)) anchors_.clear();
        return std::move(root_);
    }

    /// Where the latest node starts, counted from 0.
    int last_line() const { return last_line_; }

    void OnDocumentStart(const YAML::Mark& mark) override {
        // At a stray comma, yaml-cpp reports one empty document after another and never moves on.
        if (std::exchange(document_start_, mark.pos) == mark.pos) throw YAML::ParserException(mark, "stray character");
    }
    void OnDocumentEnd() override {}

    void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
        if (open_.empty()) return;
        open(Node::Kind::empty, mark, anchor);
        close();
    }
    void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  const std::string& text) override {
        if (tag == "tag:yaml.org,2002:null") return OnNull(mark, anchor);
        const bool is_plain = tag == "?";
        if (faults_ != nullptr) reject_misreading(mark, is_plain, text);
        if (awaits(Part::key) && text == "<<" && (is_plain || tag == "tag:yaml.org,2002:merge")) {
            open_.back().merges.insert(open_.back().node.children.size());
        }
        open(Node::Kind::scalar, mark, anchor, has_latin1_escapes_ && !is_plain ? with_escapes_in_utf8(text) : text);
        close();
    }
    void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
        const auto found = anchors_.find(anchor);
        if (found == anchors_.end()) fail(place_of(mark), "this alias is inside the value that it names; write it out");
        charge(found->second, open_.size(), place_of(mark));
        attach(found->second);
    }

    void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                         YAML::EmitterStyle::value style) override {
        open(Node::Kind::list, mark, anchor);
        open_.back().is_in_brackets = style == YAML::EmitterStyle::Flow;
    }
    void OnSequenceEnd() override { close(); }
    void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                    YAML::EmitterStyle::value style) override {
        open(Node::Kind::map, mark, anchor);
        open_.back().is_in_brackets = style == YAML::EmitterStyle::Flow;
    }
    void OnMapEnd() override { close(); }

private:
    struct OpenNode {
        Node node;
        YAML::anchor_t anchor;
        bool awaits_value = false;  ///< A map's last child has only its key so far.
        bool is_in_brackets = false;
        std::set<std::size_t> merges{};  ///< Which of a map's children are `<<`.
    };

    enum class Part { key, value };

    bool awaits(Part part) const {
        return !open_.empty() && open_.back().node.kind == Node::Kind::map &&
               open_.back().awaits_value == (part == Part::value);
    }

    [[noreturn]] static void fail(const Place& place, const std::string& message) {
        throw InputError(place.text() + ": " + message);
    }

    Place place_of(const YAML::Mark& mark) const {
        return {file_, faults_ != nullptr ? std::max(mark.line, 0) + 1 : 0};
    }

    /// Some typing mistakes parse, as something that nobody means.
    void reject_misreading(const YAML::Mark& mark, bool is_plain, const std::string& text) {
        const Place place = place_of(mark);
        if (!is_plain) {
            const bool may_hold_key =
                text.find(':') != std::string::npos && std::exchange(quote_line_, mark.line) != mark.line;
            if (may_hold_key && faults_->leaves_quote_open(mark.line)) fail(place, TypingFaults::open_quote);
            return;
        }
        if ((open_.empty() || !open_.back().is_in_brackets) && faults_->starts_with_tab(mark.line)) {
            throw YAML::ParserException(mark, TypingFaults::tab);  // So that every such line is listed.
        }
        const bool follows_key = awaits(Part::value) && open_.back().node.children.back().place.line == place.line;
        if (!follows_key && TypingFaults::is_key_with_no_break_space(text)) fail(place, TypingFaults::no_break_space);
        if (follows_key && TypingFaults::is_in_curly_quotes(text)) fail(place, TypingFaults::curly_quotes);
    }

    /// Puts in place of each `<<` the keys that it brings. A map's own keys win, and then the earliest.
    static void merge(Node& map, const std::set<std::size_t>& merges) {
        std::vector<Node> written = std::exchange(map.children, {});
        std::set<std::string> keys;
        for (const Node& child : written) keys.insert(child.key);
        const auto take_keys_of = [&](Node& source) {
            if (source.kind != Node::Kind::map) {
                fail(source.place, "<< merges a section or a list of them, as in `<<: *name`");
            }
            for (Node& child : source.children) {
                if (keys.insert(child.key).second) map.children.push_back(std::move(child));
            }
        };
        for (std::size_t index = 0; index < written.size(); ++index) {
            Node& child = written[index];
            if (merges.count(index) == 0) {
                map.children.push_back(std::move(child));
            } else if (child.kind == Node::Kind::list) {
                for (Node& source : child.children) take_keys_of(source);
            } else {
                take_keys_of(child);
            }
        }
    }

    /// Counts a node, or a copy about to be made of one, against the limits.
    void charge(const Node& node, std::size_t depth, const Place& place) {
        expanded_bytes_ += sizeof(Node) + file_.size() + node.key.size() + node.text.size();
        if (depth > max_depth) fail(place, fmt::format("nesting is deeper than the limit of {} levels", max_depth));
        if (expanded_bytes_ > max_expanded_bytes) {
            fail(place, fmt::format("there are far more values than any config needs; the limit is {} MiB of them, "
                                    "with aliases written out",
                                    max_expanded_bytes >> 20U));
        }
        for (const Node& child : node.children) charge(child, depth + 1, place);
    }

    void open(Node::Kind kind, const YAML::Mark& mark, YAML::anchor_t anchor, const std::string& text = {}) {
        Node node{kind, {}, text, {}, place_of(mark)};
        if (open_.empty() && root_.kind != Node::Kind::empty) {
            fail(node.place, "a second YAML document starts here; remove the --- above, or mend the indentation");
        }
        charge(node, open_.size(), node.place);
        open_.push_back({std::move(node), anchor});
        last_line_ = std::max(mark.line, last_line_);
    }

    void close() {
        OpenNode closed = std::move(open_.back());
        open_.pop_back();
        if (!closed.merges.empty()) merge(closed.node, closed.merges);
        if (closed.anchor != YAML::NullAnchor) {
            charge(closed.node, open_.size(), closed.node.place);
            anchors_.emplace(closed.anchor, closed.node);
        }
        attach(std::move(closed.node));
    }

    /// The children of a map come as a key and then its value, which is placed at the key's line.
    void attach(Node node) {
        if (open_.empty()) {
            root_ = std::move(node);
            return;
        }
        OpenNode& parent = open_.back();
        std::vector<Node>& children = parent.node.children;
        if (parent.node.kind == Node::Kind::list) {
            children.push_back(std::move(node));
        } else if (std::exchange(parent.awaits_value, !parent.awaits_value)) {
            Node& entry = children.back();
            entry.kind = node.kind;
            entry.text = std::move(node.text);
            entry.children = std::move(node.children);
        } else if (node.text.size() > max_key_bytes) {
            fail(node.place, fmt::format("this key is longer than the limit of {} bytes", max_key_bytes));
        } else {
            children.push_back({Node::Kind::empty, std::move(node.text), {}, {}, std::move(node.place)});
        }
    }

    std::string file_;
    const TypingFaults* faults_;
    bool has_latin1_escapes_ = false;
    Node root_;
    std::vector<OpenNode> open_;
    std::map<YAML::anchor_t, Node> anchors_;
    std::size_t expanded_bytes_ = 0;
    int document_start_ = -1;
    int last_line_ = 0;
    int quote_line_ = -1;  ///< The last that was searched for an open quote, as a long one must be only once.
};

}  // namespace

Node parse_document(const std::string& bytes, const std::string& file) {
    const std::string text = utf16_as_utf8(bytes);
    const TypingFaults faults{text};
    Builder builder{file, &faults};
    try {
        return builder.build(text);
    } catch (const YAML::Exception& error) {
        // What the parser has passed is sound, however it looks.
        const std::vector<std::string> causes = faults.list(file, builder.last_line(), error.mark.line);
        if (!causes.empty()) throw InputError(causes);
        // The end marker is on a line that the file does not have.
        const int line = std::max(1, std::min(error.mark.line + 1, faults.line_count()));
        throw InputError(
            fmt::format("{}:{}: not valid YAML ({}); check the indentation, quotes and brackets here and on "
                        "the line above, and that a space follows each key's colon",
                        file, line, error.msg));
    }
}

Node parse_override(const std::string& text, const std::string& key) {
    try {
        return Builder{"--set", nullptr}.build(text);
    } catch (const YAML::Exception& error) {
        throw InputError(fmt::format("--set: {}: the value is not valid YAML ({}); put it in quotes", key, error.msg));
    }
}

}  // namespace spectrad
