#include <squads/support/trackers/rich_text.hpp>

#include "support/fixture.hpp"

namespace squads::testing {
namespace {

std::string from_html(const std::string& html) {
    return rich::write_markdown(rich::read_html(html, "https://site"));
}

std::string from_adf(const std::string& content) {
    return rich::write_markdown(
        rich::read_adf(Node(parse_json(R"({"content": [)" + content + "]}"))));
}

TEST(RichText, HtmlKeepsItsMeaning) {
    const std::pair<const char*, const char*> cases[] = {
        {"<p>See <a href='/browse/A-1'>the <b>other</b></a>&nbsp;one &euro;&#x1F600; &lt;b&gt;</p>",
         "See [the **other**](https://site/browse/A-1) one €😀 \\<b>"},
        {"<div>one</div><div><br></div><div>two<br>three</div>", "one\n\ntwo\\\nthree"},
        {"<ol start=3><li>a<ul><li>b</ul><li><p>c<p>d</ol>", "3. a\n   - b\n4. c\n\n   d"},
        {"<ul><li>a</li><ul><li>b</li></ul></ul><ul><li>c</ul>", "- a\n  - b\n\n+ c"},
        {"<ul><li><input type=checkbox checked> a<li><input type=checkbox> b</ul>",
         "- [x] a\n- [ ] b"},
        {"<table><tr><th>a<th>b<tr><td>x|y<td><p>1<p>2</table>",
         "| a | b |\n| --- | --- |\n| x\\|y | 1<br>2 |"},
        {"<table><tr><td rowspan=2>a<td colspan=2>b<td>c<tr><td>d</table>",
         "|  |  |  |  |\n| --- | --- | --- | --- |\n| a | b |  | c |\n|  | d |"},
        {"<div class='code panel'><pre class='code-java'>if (a &lt; b)\n  "
         "<span>```</span></pre></div>",
         "````java\nif (a < b)\n  ```\n````"},
        {"<pre><code><div>a</div><div>&nbsp; b</div></code></pre>", "```\na\n  b\n```"},
        {"<h2>Title <tt>x_y</tt></h2><hr><blockquote>q<p>r</blockquote>",
         "## Title `x_y`\n\n***\n\n> q\n>\n> r"},
        {"<b>bold </b>and <i>in</i>side, snake_case, *stars*",
         "**bold** and <em>in</em>side, snake_case, \\*stars\\*"},
        {"<p># no heading</p><p>1. no list</p>", "\\# no heading\n\n1\\. no list"},
        {"<img src='a b.png' alt='shot'><script>x()</script><a href='javascript:x()'>go</a>",
         "![shot](a%20b.png)go"},
        {"a < b, <p>unclosed <b>tags", "a < b,\n\nunclosed **tags**"},
        {"before</body></html>after", "before\n\nafter"},
        {"", ""}};
    for (const auto& [html, markdown] : cases) {
        EXPECT_EQ(from_html(html), markdown) << html;
    }
}

TEST(RichText, AdfKeepsItsMeaning) {
    EXPECT_EQ(from_adf(R"({"type": "paragraph", "content": [
        {"type": "mention", "attrs": {"id": "1", "text": "@Sam"}}, {"type": "text", "text": " see "},
        {"type": "text", "text": "this", "marks": [{"type": "link", "attrs": {"href": "https://a/b"}}, {"type": "code"}]},
        {"type": "hardBreak"}, {"type": "inlineCard", "attrs": {"url": "https://a/c_d"}},
        {"type": "text", "text": " "}, {"type": "emoji", "attrs": {"shortName": ":ok:"}},
        {"type": "text", "text": " "}, {"type": "date", "attrs": {"timestamp": "1770110100000"}},
        {"type": "text", "text": " "}, {"type": "status", "attrs": {"text": "DONE"}}]})"),
              "@Sam see [`this`](https://a/b)\\\n<https://a/c_d> :ok: 2026-02-03 DONE");
    EXPECT_EQ(from_adf(R"({"type": "taskList", "content": [
        {"type": "taskItem", "attrs": {"state": "DONE"}, "content": [{"type": "text", "text": "a"}]},
        {"type": "taskList", "content": [
          {"type": "taskItem", "attrs": {"state": "TODO"}, "content": [{"type": "text", "text": "b"}]}]}]},
        {"type": "panel", "attrs": {"panelType": "warning"}, "content": [
          {"type": "paragraph", "content": [{"type": "text", "text": "Mind"}]}]},
        {"type": "expand", "attrs": {"title": "Log"}, "content": [
          {"type": "codeBlock", "attrs": {"language": "sh"}, "content": [{"type": "text", "text": "ls *"}]}]},
        {"type": "mediaSingle", "content": [{"type": "media", "attrs": {"id": "9", "alt": "shot.png"}}]},
        {"type": "yetToCome", "content": [{"type": "text", "text": "kept"}]}, 7, {"content": "odd"})"),
              "- [x] a\n  - [ ] b\n\n> **warning:**\n>\n> Mind\n\n**Log**\n\n```sh\nls "
              "*\n```\n\n(attachment: shot.png)\n\nkept");
}

TEST(RichText, MarkdownsTextStaysTextInEachForm) {
    const std::string markdown = "A vector<int> {panel} [~admin] a|b !x.png! <script>";
    EXPECT_EQ(rich::write_wiki(rich::read_markdown(markdown)),
              R"(A vector<int> \{panel\} \[\~admin\] a\|b \!x.png\! <script>)");
    EXPECT_THAT(rich::markdown_to_html(markdown),
                AllOf(HasSubstr("vector&lt;int&gt;"), Not(HasSubstr("<script"))));
    EXPECT_EQ(rich::write_adf(rich::read_markdown(markdown))["content"][0]["content"][0]["text"],
              markdown);
}

// Each character that is not white space, with its style.
Words styled_letters(const rich::Pieces& pieces) {
    Words letters;
    for (const auto& [text, style, image] : pieces) {
        for (const char letter : text) {
            if (letter != ' ' && letter != '\n') {
                letters.push_back(fmt::format("{} {:d}{:d}{:d}{:d} {}", letter, style.strong,
                                              style.emphasis, style.struck, style.code,
                                              style.link));
            }
        }
    }
    return letters;
}

TEST(RichText, AMarkdownReaderSeesWhatWasWritten) {
    const Words parts{"a",   "word", " ", " ", "\n",  "*",  "_", "`", "~", "[", "]", "(", ")",
                      "<b>", "&lt;", "#", "-", "1. ", "\\", "|", "!", ".", ">", "=", "é", ":"};
    Dice dice(9);
    for (int round = 0; round < 3000; ++round) {
        rich::Pieces pieces;
        for (size_t count = 1 + dice.below(4); count > 0; --count) {
            pieces.push_back({dice.text(parts, 4),
                              {dice.one_in(5) ? "https://a/(b" : "", dice.one_in(5), dice.one_in(4),
                               dice.one_in(4), dice.one_in(5)}});
        }
        rich::Elements elements{
            {dice.one_in(6) ? rich::Kind::Heading : rich::Kind::Paragraph, pieces}};
        if (dice.one_in(4)) {
            elements = {{rich::Kind::Quote, {}, elements}};
        }
        const std::string markdown = rich::write_markdown(elements);
        std::string html = rich::markdown_to_html(markdown);
        for (const char* tag : {"em", "/em", "strong", "/strong", "del", "/del"}) {
            html = replace_all(html, fmt::format("&lt;{}&gt;", tag), fmt::format("<{}>", tag));
        }
        ASSERT_EQ(styled_letters(rich::flatten(rich::read_html(html))), styled_letters(pieces))
            << markdown;
    }
}

TEST(RichText, BrokenHtmlLosesNoWord) {
    const Words tags{"<p>",          "</p>",     "<ul>", "</ul>", "<li>",
                     "<table>",      "</table>", "<tr>", "<td>",  "<th colspan=99>",
                     "<pre>",        "</pre>",   "<b>",  "</b>",  "<h1>",
                     "<blockquote>", "<hr>",     "<br>", " WORD "};
    const auto words_in = [](const std::string& text) { return std::ranges::count(text, 'W'); };
    Dice dice(4);
    for (int round = 0; round < 2000; ++round) {
        const std::string html = dice.text(tags, 16) + " WORD";
        ASSERT_EQ(words_in(from_html(html)), words_in(html)) << html;
    }
    std::string deep;
    for (int level = 0; level < 50'000; ++level) {
        deep += "<blockquote>";
    }
    EXPECT_THAT(from_html("Kept" + deep), HasSubstr("Kept"));
}

}  // namespace
}  // namespace squads::testing
