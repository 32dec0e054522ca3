#include <squads/support/calendar.hpp>
#include <squads/support/trackers/rich_text.hpp>

namespace squads::rich {
namespace {

constexpr std::pair<const char*, bool Style::*> adf_marks[] = {{"strong", &Style::strong},
                                                               {"em", &Style::emphasis},
                                                               {"strike", &Style::struck},
                                                               {"code", &Style::code}};

constexpr std::pair<const char*, Kind> adf_kinds[] = {
    {"paragraph", Kind::Paragraph},  {"heading", Kind::Heading},
    {"codeBlock", Kind::Code},       {"blockquote", Kind::Quote},
    {"bulletList", Kind::Bullets},   {"orderedList", Kind::Numbers},
    {"listItem", Kind::Item},        {"rule", Kind::Rule},
    {"table", Kind::Table},          {"tableRow", Kind::Row},
    {"tableCell", Kind::Cell},       {"tableHeader", Kind::Cell},
    {"panel", Kind::Quote},          {"taskList", Kind::Bullets},
    {"taskItem", Kind::Item},        {"blockTaskItem", Kind::Item},
    {"decisionList", Kind::Bullets}, {"decisionItem", Kind::Item}};

Style style_of(Node node) {
    Style style;
    for (const auto& [index, mark] : node["marks"].entries()) {
        for (const auto& [name, flag] : adf_marks) {
            style.*flag |= mark["type"] == name;
        }
        style.link = mark["type"] == "link" ? mark["attrs"]["href"].text() : style.link;
    }
    return style;
}

std::string first_text(std::initializer_list<Node> nodes) {
    const auto* found = std::ranges::find_if(nodes, [](Node node) { return !node.text().empty(); });
    return found == nodes.end() ? "" : found->text();
}

// Mentions, emoji and statuses have their words in `attrs`, and so may a kind that is yet to come.
Piece piece_of(Node node) {
    const Node attrs = node["attrs"];
    const std::string& type = node["type"].text();
    Piece piece{first_text({node["text"], attrs["text"], attrs["shortName"]}), style_of(node)};
    const std::string url = first_text({attrs["url"], attrs["data"]["url"]});
    if (type == "hardBreak") {
        piece.text = "\n";
    } else if (type == "date") {
        piece.text = format_date(std::strtoll(attrs["timestamp"].text().c_str(), nullptr, 10));
    } else if (type.starts_with("media")) {
        const std::string name = first_text({attrs["alt"], attrs["id"]});
        piece = url.empty() ? Piece{"(attachment: " + name + ")"} : Piece{name, piece.style, url};
    } else if (type == "mention" && piece.text.empty()) {
        piece.text = "@" + attrs["id"].text();
    } else if (!url.empty()) {
        piece.text = piece.style.link = url;
    }
    piece.text = replace_all(std::move(piece.text), "\r", "");
    return piece;
}

Elements children_of(Node parent);

int bounded(Node number, int least, int most) {
    return number.exists() ? static_cast<int>(std::clamp<std::int64_t>(number.count(), least, most))
                           : 1;
}

Element element_of(Node node, Kind kind) {
    const Node attrs = node["attrs"];
    Element element{kind};
    if (kind == Kind::Code) {
        element.pieces.emplace_back();
        element.language = attrs["language"].text();
        for (const auto& [index, part] : node["content"].entries()) {
            element.pieces[0].text += piece_of(part).text;
        }
    } else if (kind == Kind::Paragraph || kind == Kind::Heading) {
        element.pieces = flatten(children_of(node));
        element.number = bounded(attrs["level"], 1, 6);
    } else {
        element.children = children_of(node);
        element.number = bounded(attrs["order"], 0, 1'000'000);
        element.header = node["type"] == "tableHeader";
        element.columns = bounded(attrs["colspan"], 1, 100);
        element.rows = bounded(attrs["rowspan"], 1, 10'000);
    }
    if (attrs["state"] == "DONE" || attrs["state"] == "TODO") {
        element.done = attrs["state"] == "DONE";
    }
    if (const std::string& kind_of_panel = attrs["panelType"].text(); !kind_of_panel.empty()) {
        element.children.insert(element.children.begin(),
                                {Kind::Paragraph, {{kind_of_panel + ":", {.strong = true}}}});
    }
    return element;
}

Elements children_of(Node parent) {
    Elements elements;
    bool in_line = false;
    for (const auto& [index, node] : parent["content"].entries()) {
        const std::string& type = node["type"].text();
        const auto* known =
            std::ranges::find(adf_kinds, type, [](auto entry) { return entry.first; });
        const bool is_inline = known == std::end(adf_kinds) && !node["content"].exists();
        const bool has_own_line = type == "media" || type == "blockCard" || type == "embedCard";
        if (is_inline) {
            (in_line && !has_own_line ? elements.back() : elements.emplace_back())
                .pieces.push_back(piece_of(node));
        } else if (known == std::end(adf_kinds)) {
            elements.push_back(
                {Kind::Paragraph, {{node["attrs"]["title"].text(), {.strong = true}}}});
            std::ranges::move(children_of(node), std::back_inserter(elements));
        } else {
            // A task's subtasks follow it, as a list beside it.
            const bool nests =
                type == "taskList" && parent["type"] == "taskList" && !elements.empty();
            (nests ? elements.back().children : elements)
                .push_back(element_of(node, known->second));
        }
        in_line = is_inline && !has_own_line;
    }
    return elements;
}

// Jira refuses empty text, and code with any mark but a link.
Json inline_nodes(const Pieces& pieces) {
    Json nodes = Json::array();
    for (const Piece& piece : tidy(pieces)) {
        const Style style =
            piece.style.code ? Style{.link = piece.style.link, .code = true} : piece.style;
        Json marks = Json::array();
        for (const auto& [name, flag] : adf_marks) {
            if (style.*flag) {
                marks.push_back({{"type", name}});
            }
        }
        if (const std::string& link = style.link.empty() ? piece.image : style.link;
            !link.empty()) {
            marks.push_back({{"type", "link"}, {"attrs", {{"href", link}}}});
        }
        const std::string lines = piece.text + "\n";
        for (const std::string_view line : split(lines, '\n')) {
            if (line.data() != lines.data()) {
                nodes.push_back({{"type", "hardBreak"}});
            }
            if (!line.empty()) {
                nodes.push_back({{"type", "text"}, {"text", line}, {"marks", marks}});
            }
        }
    }
    return nodes;
}

Json block_nodes(const Elements& elements, bool only_simple);

Json node_of(Element element) {
    const Kind kind = element.kind;
    const bool starts_with_text =
        !element.children.empty() && element.children[0].kind == Kind::Paragraph;
    if (kind == Kind::Item
            ? !starts_with_text
            : element.children.empty() && (kind == Kind::Cell || kind == Kind::Quote)) {
        element.children.emplace(element.children.begin());
    }
    if (kind == Kind::Item && element.done) {
        Pieces& text = element.children[0].pieces;
        text.insert(text.begin(), {*element.done ? "☑ " : "☐ "});
    }
    Json node{{"type",
               element.header ? "tableHeader" : std::ranges::find(adf_kinds, kind, [](auto entry) {
                                                    return entry.second;
                                                })->first}};
    if (kind == Kind::Code) {
        std::string& code = element.pieces.at(0).text;
        code.erase(code.size() - (code.ends_with('\n') ? 1 : 0));
        node["content"] =
            code.empty() ? Json::array() : Json::array({{{"type", "text"}, {"text", code}}});
    } else if (kind == Kind::Paragraph || kind == Kind::Heading) {
        node["content"] = inline_nodes(element.pieces);
    } else if (kind != Kind::Rule) {
        node["content"] = block_nodes(element.children, kind == Kind::Item || kind == Kind::Quote);
    }
    if (kind == Kind::Heading || kind == Kind::Numbers) {
        node["attrs"][kind == Kind::Heading ? "level" : "order"] = element.number;
    } else if (!element.language.empty()) {
        node["attrs"]["language"] = element.language;
    }
    return node;
}

// An item or a quote may hold only paragraphs, code and lists.
Json block_nodes(const Elements& elements, bool only_simple) {
    Json nodes = Json::array();
    for (const Element& element : elements) {
        const bool is_simple = element.kind == Kind::Code || element.kind == Kind::Bullets ||
                               element.kind == Kind::Numbers;
        nodes.push_back(node_of(
            only_simple && !is_simple ? Element{Kind::Paragraph, flatten({element})} : element));
    }
    return nodes;
}

}  // namespace

Elements read_adf(Node document) {
    return children_of(document);
}

Json write_adf(const Elements& elements) {
    return {{"type", "doc"}, {"version", 1}, {"content", block_nodes(elements, false)}};
}

}  // namespace squads::rich
