#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <squads/support/document.hpp>
#include <squads/support/format.hpp>
#include <squads/support/text.hpp>
#include <sstream>

namespace squads {
namespace {

// The keys and list positions that lead to a value.
using Trail = std::vector<std::string>;

// A fault to which the reader adds the file and the line.
struct Refusal : std::runtime_error {
    Refusal(const char* code, const std::string& cause) : std::runtime_error(cause), code(code) {}
    const char* code;
};

size_t line_at(std::string_view text, size_t offset) {
    return 1 + static_cast<size_t>(std::ranges::count(text.substr(0, offset), '\n'));
}

void check_depth(size_t depth) {
    if (depth > max_nesting) {
        throw Refusal("limit", fmt::format("nested deeper than the limit of {}", max_nesting));
    }
}

// Builds the tree from either syntax's events, so that both get the same checks. Given a trail,
// it also notes the last line on the way to that value.
class TreeBuilder {
public:
    explicit TreeBuilder(const Trail* sought = nullptr) : sought_(sought) {}

    std::function<size_t()> current_line;
    size_t found_line = 1;
    Json root;

    bool expects_key() const {
        return !open_.empty() && open_.back()->is_object() && slot_ == nullptr;
    }
    size_t depth() const { return open_.size(); }

    void key(std::string name) {
        auto& object = open_.back()->get_ref<Json::object_t&>();
        const auto [entry, added] = object.try_emplace(std::move(name));
        if (!added) {
            throw Refusal("syntax", fmt::format("the key '{}' appears twice", entry->first));
        }
        slot_ = &entry->second;
        follow_trail([&] { return entry->first; });
    }

    Json& value(Json value) {
        if (expects_key()) {
            throw Refusal("syntax", "a key must be text; put quotes around text that has {{ or [");
        }
        Json* place = std::exchange(slot_, nullptr);
        if (open_.empty()) {
            place = &root;
        } else if (place == nullptr) {
            follow_trail([&] { return std::to_string(open_.back()->size()); });
            place = &open_.back()->emplace_back();
        }
        return *place = std::move(value);
    }

    void open(Json container) {
        check_depth(open_.size() + 1);
        open_.push_back(&value(std::move(container)));
    }

    Json& close() {
        Json& closed = *open_.back();
        open_.pop_back();
        return closed;
    }

private:
    template <class Step>
    void follow_trail(Step step) {
        if (sought_ == nullptr) {
            return;
        }
        if (open_.size() <= followed_) {
            sought_ = nullptr;
        } else if (open_.size() == followed_ + 1 && followed_ < sought_->size() &&
                   (*sought_)[followed_] == step()) {
            ++followed_;
            found_line = current_line();
        }
    }

    const Trail* sought_;
    size_t followed_ = 0;
    std::vector<Json*> open_;
    Json* slot_ = nullptr;
};

// An iterator that shows how far the JSON parser has read.
struct WatchedPointer {
    using iterator_category = std::input_iterator_tag;
    using value_type = char;
    using difference_type = std::ptrdiff_t;
    using pointer = const char*;
    using reference = const char&;

    const char** at;
    reference operator*() const { return **at; }
    WatchedPointer& operator++() {
        ++*at;
        return *this;
    }
    bool operator==(const WatchedPointer& other) const { return *at == *other.at; }
};

class JsonReader final : public nlohmann::json_sax<Json> {
public:
    JsonReader(std::string_view text, TreeBuilder& tree) : text_(text), tree_(tree) {
        tree.current_line = [this] {
            return line_at(text_,
                           static_cast<size_t>(std::max(at_ - 1, text_.data()) - text_.data()));
        };
    }

    void read() {
        const char* end = text_.data() + text_.size();
        Json::sax_parse(WatchedPointer{&at_}, WatchedPointer{&end}, this);
    }

    bool null() override { return add(nullptr); }
    bool boolean(bool value) override { return add(value); }
    bool number_integer(number_integer_t value) override { return add(value); }
    bool number_unsigned(number_unsigned_t value) override { return add(value); }
    bool number_float(number_float_t value, const string_t&) override { return add(value); }
    bool string(string_t& value) override { return add(value); }
    bool binary(binary_t&) override { return false; }
    bool start_object(size_t) override { return open(Json::object()); }
    bool start_array(size_t) override { return open(Json::array()); }
    bool end_object() override { return end_array(); }

    bool end_array() override {
        tree_.close();
        return true;
    }

    bool key(string_t& name) override {
        tree_.key(name);
        return true;
    }

    bool parse_error(size_t, const std::string&, const Json::exception& error) override {
        const std::string_view what = error.what();
        const size_t cause = what.find(" - ");
        throw Refusal("syntax", "invalid JSON: " +
                                    clip(cause == what.npos ? what : what.substr(cause + 3), 200));
    }

private:
    bool add(Json value) {
        tree_.value(std::move(value));
        return true;
    }

    bool open(Json container) {
        tree_.open(std::move(container));
        return true;
    }

    std::string_view text_;
    const char* at_ = text_.data();
    TreeBuilder& tree_;
};

// yaml-cpp gives the escapes \_ and \N as one Latin-1 byte each, which is not UTF-8.
std::string mend_escapes(std::string_view text) {
    std::string mended;
    for (size_t at = find_invalid_utf8(text); at != text.npos; at = find_invalid_utf8(text)) {
        mended.append(text.substr(0, at)).append({'\xC2', text[at]});
        text.remove_prefix(at + 1);
    }
    return mended.append(text);
}

// Every YAML scalar stays text, so that `run: true` and `model: 4.10` mean what they say. Field
// reads numbers from it where it expects them.
class YamlReader final : public YAML::EventHandler {
public:
    YamlReader(const std::string& text, TreeBuilder& tree) : input_(text), tree_(tree) {
        tree.current_line = [this] { return line_; };
    }

    void read() {
        try {
            YAML::Parser parser(input_);
            parser.HandleNextDocument(*this);
            Json first = std::move(tree_.root);
            if (parser.HandleNextDocument(*this) && !tree_.root.is_null()) {
                throw Refusal("syntax", "invalid YAML: this is outside the document above it");
            }
            tree_.root = std::move(first);
        } catch (const YAML::Exception& error) {
            at(error.mark);
            throw Refusal("syntax",
                          "invalid YAML: " + (is_indented_with_tab()
                                                  ? "a tab indents this line, and only spaces may"
                                                  : error.msg));
        }
    }

    void OnDocumentStart(const YAML::Mark&) override {}
    void OnDocumentEnd() override {}
    void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override { add(mark, anchor, {}); }
    void OnSequenceEnd() override { close(); }
    void OnMapEnd() override { close(); }

    void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  const std::string& text) override {
        // All else stays text, but `check: false` must not be taken for the command "false".
        const bool is_switch =
            tag == "?" && !tree_.expects_key() && (text == "true" || text == "false");
        add(mark, anchor, is_switch ? Json(text == "true") : Json(mend_escapes(text)));
    }

    void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
        at(mark);
        const auto found = anchors_.find(anchor);
        if (found == anchors_.end()) {
            throw Refusal("syntax", "invalid YAML: an alias is inside the value that it names");
        }
        charge(found->second, tree_.depth());
        add(mark, YAML::NullAnchor, found->second);
    }

    void OnSequenceStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                         YAML::EmitterStyle::value) override {
        open(mark, anchor, Json::array());
    }

    void OnMapStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                    YAML::EmitterStyle::value) override {
        open(mark, anchor, Json::object());
    }

private:
    void at(const YAML::Mark& mark) { line_ = static_cast<size_t>(std::max(mark.line, 0)) + 1; }

    bool is_indented_with_tab() const {
        const std::vector<std::string_view> lines = split(input_.view(), '\n');
        const std::string_view line = line_ <= lines.size() ? lines[line_ - 1] : "";
        return line.find('\t') < line.find_first_not_of(" \t");
    }

    // Counts a copy against the limits as if it had been written out.
    void charge(const Json& value, size_t depth) {
        copied_bytes_ +=
            sizeof(Json) + (value.is_string() ? value.get_ref<const std::string&>().size() : 0);
        if (copied_bytes_ > max_input_bytes) {
            throw Refusal("limit",
                          "its aliases expand past the limit of " + format_bytes(max_input_bytes));
        }
        if (value.is_structured()) {
            check_depth(depth + 1);
            for (const auto& item : value.items()) {
                copied_bytes_ += item.key().size();
                charge(item.value(), depth + 1);
            }
        }
    }

    void remember(YAML::anchor_t anchor, const Json& value) {
        if (anchor != YAML::NullAnchor) {
            charge(value, 0);
            anchors_[anchor] = value;
        }
    }

    void add(const YAML::Mark& mark, YAML::anchor_t anchor, Json value) {
        at(mark);
        remember(anchor, value);
        if (tree_.expects_key() && value.is_string()) {
            tree_.key(value.get<std::string>());
        } else {
            tree_.value(std::move(value));
        }
    }

    void open(const YAML::Mark& mark, YAML::anchor_t anchor, Json container) {
        at(mark);
        tree_.open(std::move(container));
        open_anchors_.push_back(anchor);
    }

    void close() {
        Json& closed = tree_.close();
        if (closed.contains("<<")) {
            merge_into(closed);
        }
        remember(open_anchors_.back(), closed);
        open_anchors_.pop_back();
    }

    static void merge_into(Json& map) {
        Json sources = std::move(map["<<"]);
        map.erase("<<");
        for (const Json& source : sources.is_array() ? sources : Json::array({sources})) {
            if (!source.is_object()) {
                throw Refusal("syntax", "invalid YAML: '<<' can only merge maps");
            }
            map.insert(source.begin(), source.end());
        }
    }

    std::istringstream input_;
    TreeBuilder& tree_;
    size_t line_ = 1;
    size_t copied_bytes_ = 0;
    std::map<YAML::anchor_t, Json> anchors_;
    std::vector<YAML::anchor_t> open_anchors_;
};

void build(const fs::path& path, const std::string& text, Document::Syntax syntax,
           TreeBuilder& tree) {
    const auto read = [&](auto&& reader) {
        try {
            reader.read();
        } catch (const Refusal& refusal) {
            throw invalid(refusal.code, fmt::format("{}:{}: {}", path.string(), tree.current_line(),
                                                    refusal.what()));
        }
    };
    if (syntax == Document::Syntax::Json) {
        read(JsonReader(text, tree));
    } else {
        read(YamlReader(text, tree));
    }
}

bool find_trail(const Json& from, const Json& value, Trail& trail) {
    if (&from == &value) {
        return true;
    }
    if (from.is_structured()) {
        for (const auto& item : from.items()) {
            trail.push_back(item.key());
            if (find_trail(item.value(), value, trail)) {
                return true;
            }
            trail.pop_back();
        }
    }
    return false;
}

}  // namespace

std::string normalise_text(std::string bytes, const fs::path& path) {
    require_utf8(bytes, path);
    if (bytes.starts_with("\uFEFF")) {
        bytes.erase(0, 3);
    }
    return replace_all(replace_all(std::move(bytes), "\r\n", "\n"), "\r", "\n");
}

std::optional<Document::Syntax> Document::syntax_of(const fs::path& path) {
    const std::string ending = fold_case(path.extension().string());
    if (ending == ".yaml" || ending == ".yml") {
        return Syntax::Yaml;
    }
    return ending == ".json" ? std::optional(Syntax::Json) : std::nullopt;
}

Document Document::load(const fs::path& path) {
    std::string text = normalise_text(read_file(path, max_input_bytes), path);
    const Syntax syntax =
        syntax_of(path).value_or(trim(text).starts_with('{') ? Syntax::Json : Syntax::Yaml);
    return {path, std::move(text), syntax};
}

Document::Document(fs::path path, std::string text, Syntax syntax)
    : path_(std::move(path)), text_(std::move(text)), syntax_(syntax) {
    TreeBuilder tree;
    build(path_, text_, syntax_, tree);
    root_ = std::move(tree.root);
}

std::string Document::locate(const Json& value) const {
    Trail trail;
    find_trail(root_, value, trail);
    TreeBuilder tree(&trail);
    build(path_, text_, syntax_, tree);
    return fmt::format("{}:{}", path_.string(), tree.found_line);
}

}  // namespace squads
