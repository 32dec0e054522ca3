// Formatted text between a tracker's own form and markdown (library squads-rich-text). Each form is
// read into one tree or written from it, so none needs to know of another.
#pragma once

#include <optional>
#include <squads/support/node.hpp>

namespace squads::rich {

struct Style {
    std::string link;
    bool struck = false;
    bool strong = false;
    bool emphasis = false;
    bool code = false;
    bool operator==(const Style&) const = default;
};

// A line feed in its text is a line break.
struct Piece {
    std::string text;
    Style style;
    std::string image;  // Its source. The text then describes it.
};

using Pieces = std::vector<Piece>;

enum class Kind { Paragraph, Heading, Code, Quote, Bullets, Numbers, Item, Rule, Table, Row, Cell };

struct Element {
    Kind kind = Kind::Paragraph;
    Pieces pieces;  // Of a paragraph or a heading. Code has one.
    std::vector<Element> children;
    int number = 1;  // A heading's level, or a list's first number.
    std::string language;
    std::optional<bool> done;  // Of an item that is a task.
    bool header = false;       // These three are a cell's.
    int columns = 1;
    int rows = 1;
};

using Elements = std::vector<Element>;

// `origin` goes before links that begin with a slash.
Elements read_html(std::string_view html, const std::string& origin = {});
Elements read_adf(Node document);  // Atlassian's document format.
Elements read_markdown(std::string_view markdown);

std::string write_markdown(const Elements& elements);
Json write_adf(const Elements& elements);
std::string write_wiki(const Elements& elements);  // Jira Data Center's markup.

// What looks like HTML in the markdown comes out as text.
std::string markdown_to_html(std::string_view markdown);

// Blocks as the lines of one paragraph, for a table's cell.
Pieces flatten(const Elements& elements);

// Without white space at the ends, and with neighbours of one style joined.
Pieces tidy(const Pieces& pieces);

}  // namespace squads::rich
