#include <cmark-gfm-core-extensions.h>
#include <cmark-gfm.h>
#include <libxml/HTMLparser.h>

#include <charconv>
#include <memory>
#include <mutex>
#include <squads/support/text.hpp>
#include <squads/support/trackers/rich_text.hpp>

namespace squads::rich {
namespace {

std::string taken(xmlChar* text) {
    const std::unique_ptr<xmlChar, xmlFreeFunc> owned(text, xmlFree);
    return text == nullptr ? "" : reinterpret_cast<const char*>(text);
}

std::string attribute(const xmlNode& node, const char* name) {
    return taken(xmlGetProp(&node, reinterpret_cast<const xmlChar*>(name)));
}

bool has_attribute(const xmlNode& node, const char* name) {
    return xmlHasProp(&node, reinterpret_cast<const xmlChar*>(name)) != nullptr;
}

int number_in(const xmlNode& node, const char* name, int least, int most) {
    const std::string text = attribute(node, name);
    int number = 1;
    std::from_chars(text.data(), text.data() + text.size(), number);
    return std::clamp(number, least, most);
}

std::string_view tag_of(const xmlNode& node) {
    return node.type == XML_ELEMENT_NODE ? reinterpret_cast<const char*>(node.name) : "";
}

bool is_among(std::string_view tag, std::initializer_list<std::string_view> tags) {
    return std::ranges::find(tags, tag) != tags.end();
}

std::string language_of(const xmlNode& node) {
    const std::string classes = attribute(node, "class");
    for (const std::string_view name : split(classes, ' ')) {
        if (name.starts_with("language-") || name.starts_with("code-")) {
            return std::string(name.substr(name.find('-') + 1));
        }
    }
    return tag_of(node) == "pre" && node.children != nullptr && tag_of(*node.children) == "code"
               ? language_of(*node.children)
               : "";
}

// Azure's editor writes each line of code as a div.
void add_code(const xmlNode& parent, std::string& code) {
    for (const xmlNode* node = parent.children; node != nullptr; node = node->next) {
        const bool is_line = is_among(tag_of(*node), {"div", "p"});
        code += is_line && !code.empty() && !code.ends_with('\n') ? "\n" : "";
        if (node->type == XML_TEXT_NODE) {
            code +=
                replace_all(replace_all(taken(xmlNodeGetContent(node)), "\u00a0", " "), "\r", "");
        }
        add_code(*node, code);
        code += tag_of(*node) == "br" || (is_line && !code.ends_with('\n')) ? "\n" : "";
    }
}

// Gathers one container's blocks. libxml2 bounds how deep they go.
class HtmlReader {
public:
    explicit HtmlReader(const std::string& origin) : origin_(origin) {}

    Elements read(const xmlNode& parent, const Style& style) {
        add_children(parent, style);
        end_paragraph();
        return std::move(elements_);
    }

private:
    void add_children(const xmlNode& parent, const Style& style) {
        for (const xmlNode* node = parent.children; node != nullptr; node = node->next) {
            if (node->type == XML_TEXT_NODE) {
                add_text(taken(xmlNodeGetContent(node)), style);
            } else if (node->type == XML_ELEMENT_NODE && !add_block(*node, style)) {
                add_inline(*node, style);
            }
        }
    }

    void add_text(const std::string& text, const Style& style) {
        std::string collapsed;
        for (const char letter : replace_all(text, "\u00a0", " ")) {
            const bool is_blank = std::isspace(static_cast<unsigned char>(letter)) != 0;
            if (!is_blank || !after_blank_) {
                collapsed += is_blank ? ' ' : letter;
            }
            after_blank_ = is_blank;
        }
        pieces_.push_back({std::move(collapsed), style});
    }

    std::string url_in(const xmlNode& node, const char* name) const {
        const std::string url(trim(attribute(node, name)));
        return starts_with_folded(url, "javascript:") || starts_with_folded(url, "data:") ? ""
               : url.starts_with('/') && !url.starts_with("//") ? origin_ + url
                                                                : url;
    }

    void add_inline(const xmlNode& node, Style style) {
        const std::string_view tag = tag_of(node);
        if (tag == "br") {
            pieces_.push_back({"\n"});
            after_blank_ = true;
        } else if (tag == "img") {
            const bool is_icon = is_among(attribute(node, "class"), {"emoticon", "rendericon"});
            pieces_.push_back(
                {one_line(attribute(node, "alt")), style, is_icon ? "" : url_in(node, "src")});
            after_blank_ = false;
        } else if (tag == "input" && attribute(node, "type") == "checkbox") {
            done_ = has_attribute(node, "checked");
        } else if (!is_among(tag, {"script", "style", "head"})) {
            style.strong |= is_among(tag, {"b", "strong"});
            style.emphasis |= is_among(tag, {"i", "em", "cite"});
            style.struck |= is_among(tag, {"s", "strike", "del"});
            style.code |= is_among(tag, {"code", "tt", "kbd", "samp"});
            const std::string link = tag == "a" ? url_in(node, "href") : "";
            style.link = link.empty() || link == "#" ? style.link : link;
            add_children(node, style);
        }
    }

    void end_paragraph() {
        if (Pieces pieces = tidy(std::exchange(pieces_, {})); !pieces.empty()) {
            elements_.push_back({Kind::Paragraph, std::move(pieces)});
        }
        after_blank_ = true;
    }

    Element container(Kind kind, const xmlNode& node, const Style& style) const {
        HtmlReader inner(origin_);
        Element element{kind, {}, inner.read(node, style)};
        element.done = inner.done_;
        return element;
    }

    // Editors put a list straight inside another, where it belongs to the item before it.
    Element list_of(const xmlNode& node, const Style& style) const {
        Element list{.kind = tag_of(node) == "ol" ? Kind::Numbers : Kind::Bullets,
                     .number = number_in(node, "start", 0, 1'000'000)};
        for (Element& child : HtmlReader(origin_).read(node, style)) {
            if (child.kind == Kind::Item) {
                list.children.push_back(std::move(child));
                continue;
            }
            if (list.children.empty()) {
                list.children.push_back({Kind::Item});
            }
            list.children.back().children.push_back(std::move(child));
        }
        return list;
    }

    // What is no row, such as a caption, goes before it.
    void add_table(const xmlNode& node, const Style& style) {
        Element table{Kind::Table};
        for (Element& child : HtmlReader(origin_).read(node, style)) {
            (child.kind == Kind::Row ? table.children : elements_).push_back(std::move(child));
        }
        elements_.push_back(std::move(table));
    }

    std::optional<Element> element_of(const xmlNode& node, const Style& style) const {
        const std::string_view tag = tag_of(node);
        if (tag.size() == 2 && tag[0] == 'h' && tag[1] >= '1' && tag[1] <= '6') {
            return Element{
                Kind::Heading, flatten(HtmlReader(origin_).read(node, style)), {}, tag[1] - '0'};
        }
        if (tag == "pre") {
            std::string code;
            add_code(node, code);
            code.erase(0, code.starts_with('\n') ? 1 : 0);
            return Element{.kind = Kind::Code, .pieces = {{code}}, .language = language_of(node)};
        }
        if (tag == "td" || tag == "th") {
            Element cell = container(Kind::Cell, node, style);
            cell.header = tag == "th";
            cell.columns = number_in(node, "colspan", 1, 100);
            cell.rows = number_in(node, "rowspan", 1, 10'000);
            return cell;
        }
        if (tag == "ul" || tag == "ol") {
            return list_of(node, style);
        }
        for (const auto& [name, kind] : {std::pair{"li", Kind::Item},
                                         {"tr", Kind::Row},
                                         {"blockquote", Kind::Quote},
                                         {"hr", Kind::Rule}}) {
            if (tag == name) {
                return container(kind, node, style);
            }
        }
        return std::nullopt;
    }

    bool add_block(const xmlNode& node, const Style& style) {
        if (std::optional<Element> element = element_of(node, style)) {
            end_paragraph();
            elements_.push_back(std::move(*element));
        } else if (tag_of(node) == "table") {
            end_paragraph();
            add_table(node, style);
        } else if (is_among(tag_of(node), {"p", "div", "section", "article", "details", "summary",
                                           "dt", "dd", "caption", "figure", "figcaption"})) {
            end_paragraph();
            add_children(node, style);
            end_paragraph();
        } else {
            return false;
        }
        return true;
    }

    const std::string& origin_;
    Elements elements_;
    Pieces pieces_;
    bool after_blank_ = true;
    std::optional<bool> done_;
};

// Else `vector<int>` would lose its last word.
void turn_html_into_text(cmark_node* document) {
    std::vector<cmark_node*> found;
    const std::unique_ptr<cmark_iter, decltype(&cmark_iter_free)> walk(cmark_iter_new(document),
                                                                       cmark_iter_free);
    while (cmark_iter_next(walk.get()) != CMARK_EVENT_DONE) {
        cmark_node* node = cmark_iter_get_node(walk.get());
        if (const cmark_node_type type = cmark_node_get_type(node);
            type == CMARK_NODE_HTML_INLINE || type == CMARK_NODE_HTML_BLOCK) {
            found.push_back(node);
        }
    }
    for (cmark_node* node : found) {
        const bool is_block = cmark_node_get_type(node) == CMARK_NODE_HTML_BLOCK;
        cmark_node* text = cmark_node_new(is_block ? CMARK_NODE_CODE_BLOCK : CMARK_NODE_TEXT);
        cmark_node_set_literal(text, cmark_node_get_literal(node));
        cmark_node_free(cmark_node_replace(node, text) == 1 ? node : text);
    }
}

}  // namespace

Elements read_html(std::string_view html, const std::string& origin) {
    static std::once_flag started;
    std::call_once(started, xmlInitParser);
    const std::string page = "<body>" + std::string(html);
    const std::unique_ptr<xmlDoc, decltype(&xmlFreeDoc)> document(
        htmlReadMemory(page.data(), static_cast<int>(page.size()), nullptr, "UTF-8",
                       HTML_PARSE_RECOVER | HTML_PARSE_NOERROR | HTML_PARSE_NOWARNING |
                           HTML_PARSE_NONET | HTML_PARSE_IGNORE_ENC),
        xmlFreeDoc);
    Elements elements;
    for (const xmlNode* root = document ? document->children : nullptr; root != nullptr;
         root = root->next) {
        if (root->type == XML_ELEMENT_NODE) {
            std::ranges::move(HtmlReader(origin).read(*root, {}), std::back_inserter(elements));
        }
    }
    return elements;
}

std::string markdown_to_html(std::string_view markdown) {
    // cmark's extensions keep their special characters in a global table.
    static std::mutex one_at_a_time;
    const std::scoped_lock lock(one_at_a_time);
    cmark_gfm_core_extensions_ensure_registered();
    const std::unique_ptr<cmark_parser, decltype(&cmark_parser_free)> parser(
        cmark_parser_new(CMARK_OPT_VALIDATE_UTF8), cmark_parser_free);
    for (const char* name : {"table", "strikethrough", "autolink", "tasklist"}) {
        cmark_parser_attach_syntax_extension(parser.get(), cmark_find_syntax_extension(name));
    }
    cmark_parser_feed(parser.get(), markdown.data(), markdown.size());
    const std::unique_ptr<cmark_node, decltype(&cmark_node_free)> document(
        cmark_parser_finish(parser.get()), cmark_node_free);
    turn_html_into_text(document.get());
    const std::unique_ptr<char, decltype(&std::free)> html(
        cmark_render_html(document.get(), CMARK_OPT_DEFAULT,
                          cmark_parser_get_syntax_extensions(parser.get())),
        std::free);
    return html.get();
}

Elements read_markdown(std::string_view markdown) {
    return read_html(markdown_to_html(markdown));
}

}  // namespace squads::rich
