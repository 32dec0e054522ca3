// Reading JSON and YAML that a person wrote, and typed values out of it.
#include <squads/support/field.hpp>

#include "unit/checks.hpp"

namespace squads::testing {
namespace {

Document yaml_document(std::string text) {
    return {"f.yaml", std::move(text), Document::Syntax::Yaml};
}

Document json_document(std::string text) {
    return {"f.json", std::move(text), Document::Syntax::Json};
}

Problem yaml_refusal(const std::string& text) {
    return refusal_of([&] { yaml_document(text); });
}

Problem json_refusal(const std::string& text) {
    return refusal_of([&] { json_document(text); });
}

// Its leaves are text or null, as YAML's always are here.
Json random_tree(Dice& dice, int depth) {
    if (depth == 0 || dice.one_in(4)) {
        return dice.one_in(8) ? Json() : Json(dice.text(awkward_pieces(), 4));
    }
    Json tree = dice.one_in(2) ? Json::array() : Json::object();
    for (size_t count = dice.below(4); count > 0; --count) {
        Json branch = random_tree(dice, depth - 1);
        (tree.is_array() ? tree.emplace_back() : tree[dice.text(awkward_pieces(), 3)]) =
            std::move(branch);
    }
    return tree;
}

// One key or item a line. `lines` gets the line on which each leaf stands.
void write_block_yaml(const Json& tree, const Json::json_pointer& path, size_t indent,
                      std::string& text, std::map<std::string, size_t>& lines) {
    if (!tree.is_structured() || tree.empty()) {
        text += " " + tree.dump();
        lines[path.to_string()] = 1 + std::ranges::count(text, '\n');
        return;
    }
    for (const auto& item : tree.items()) {
        text += "\n" + std::string(indent, ' ');
        text += tree.is_array() ? "-" : Json(item.key()).dump() + ":";
        write_block_yaml(item.value(), path / item.key(), indent + 2, text, lines);
    }
}

}  // namespace

TEST(Document, JsonAndYamlAgreeOnAnyTreeAndKnowItsLines) {
    for_seeds(300, [](Dice& dice) {
        const Json tree{{"tree", random_tree(dice, 4)}};
        std::string text;
        std::map<std::string, size_t> lines;
        write_block_yaml(tree, Json::json_pointer(), 0, text, lines);
        SCOPED_TRACE(text);
        const Document block = yaml_document(text);
        ASSERT_EQ(block.root().dump(), tree.dump());
        EXPECT_EQ(json_document(tree.dump(2)).root().dump(), tree.dump());
        EXPECT_EQ(yaml_document(tree.dump(2)).root().dump(), tree.dump());
        for (const auto& [path, line] : lines) {
            EXPECT_EQ(block.locate(block.root().at(Json::json_pointer(path))),
                      fmt::format("f.yaml:{}", line));
        }
    });
}

TEST(Document, YamlScalarsMeanWhatTheySay) {
    EXPECT_EQ(yaml_document("[true, no, 4.10, 010]").root().dump(), R"([true,"no","4.10","010"])");
}

TEST(Document, YamlEscapesGiveUtf8) {
    EXPECT_EQ(text_of(yaml_document(R"("\xe9 \u65e5 à\_b\Nc")").root()), "é 日 à\u00a0b\u0085c");
}

TEST(Document, MergedKeysYieldToTheMapsOwn) {
    const Document document = yaml_document("a: &base {x: one, y: two}\nb: {<<: *base, y: own}");
    EXPECT_EQ(document.root().at("b").dump(), R"({"x":"one","y":"own"})");
    EXPECT_THAT(yaml_refusal("<<: text").message, HasSubstr("can only merge maps"));
}

TEST(Document, SyntaxErrorNamesItsLine) {
    EXPECT_THAT(json_refusal("{\n\"a\": 1,\n\"b\" 2\n}").message,
                StartsWith("f.json:3: invalid JSON"));
    EXPECT_THAT(yaml_refusal("a: 1\nb: 2\nc: d: e\nf: 3").message,
                StartsWith("f.yaml:3: invalid YAML"));
}

TEST(Document, KeyThatAppearsTwiceIsRefused) {
    EXPECT_EQ(json_refusal("{\"a\": 1,\n\"a\": 2}").message, "f.json:2: the key 'a' appears twice");
    EXPECT_EQ(yaml_refusal("a: 1\nb: 2\na: 3").message, "f.yaml:3: the key 'a' appears twice");
}

TEST(Document, UnquotedPlaceholderIsExplained) {
    EXPECT_THAT(yaml_refusal("name: x\nprompt: {{task}}").message,
                AllOf(StartsWith("f.yaml:2:"), HasSubstr("put quotes around")));
}

TEST(Document, SecondDocumentIsRefusedAndNotDropped) {
    EXPECT_EQ(yaml_refusal("a: 1\n---\nb: 2").code, "syntax");
    EXPECT_EQ(json_refusal("{} {}").code, "syntax");
    EXPECT_EQ(yaml_document("---\na: x\n---\n").root().dump(), R"({"a":"x"})");
}

TEST(Document, NestingIsLimited) {
    const auto nested = [](size_t depth) { return repeated("[", depth) + repeated("]", depth); };
    EXPECT_EQ(json_document(nested(max_nesting)).root().dump(), nested(max_nesting));
    EXPECT_EQ(yaml_document(nested(max_nesting)).root().dump(), nested(max_nesting));
    for (const size_t depth : {max_nesting + 1, size_t{20'000}}) {
        EXPECT_EQ(json_refusal(nested(depth)).code, "limit");
        EXPECT_EQ(yaml_refusal(nested(depth)).code, "limit");
    }
}

TEST(Document, AliasesCannotGetRoundTheLimits) {
    std::string wide = "k0: &a0 " + repeated("x", 1000) + "\n";
    std::string deep = "k0: &a0 x\n";
    for (int level = 1; level <= 70; ++level) {
        wide += fmt::format("k{0}: &a{0} [*a{1}, *a{1}, *a{1}]\n", level, level - 1);
        deep += fmt::format("k{0}: &a{0} [*a{1}]\n", level, level - 1);
    }
    EXPECT_THAT(yaml_refusal(wide).message, HasSubstr("aliases expand past the limit"));
    EXPECT_THAT(yaml_refusal(deep).message, HasSubstr("nested deeper than the limit"));
    EXPECT_THAT(yaml_refusal("a: &a [*a]").message, HasSubstr("inside the value that it names"));
}

class DocumentFile : public ScratchTest {
protected:
    Document load(const std::string& name, std::string_view content) const {
        write(name, content);
        return Document::load(project / name);
    }
};

TEST_F(DocumentFile, MayComeFromWindows) {
    EXPECT_EQ(load("f.yaml", "\ufeffa: |\r\n  one\r\n  two\r\n").root().dump(),
              R"({"a":"one\ntwo\n"})");
    EXPECT_EQ(load("f.json", "\ufeff{\r\n\"a\": 1\r\n}\r\n").root().dump(), R"({"a":1})");
}

TEST_F(DocumentFile, EndingDecidesTheSyntaxOrElseTheFirstCharacter) {
    EXPECT_EQ(load("f.YML", "{}").syntax(), Document::Syntax::Yaml);
    EXPECT_EQ(load("f", "\n {}").syntax(), Document::Syntax::Json);
    EXPECT_EQ(load("f", "a: 1").syntax(), Document::Syntax::Yaml);
}

TEST_F(DocumentFile, OtherEncodingsAreRefusedWithTheLine) {
    EXPECT_THAT(refusal_of([&] { load("f.yaml", "a: 1\nb: caf\xe9\n"); }).message,
                EndsWith("f.yaml:2: this is not UTF-8 text"));
    EXPECT_EQ(refusal_of([&] { load("f.yaml", {"a\0:\0", 4}); }).code, "encoding");
}

TEST(Field, ErrorNamesTheFileLineSubjectAndKey) {
    const Document document = json_document("{\"steps\": [\n{},\n{\"a\": 1,\n\"b\": [1]\n}\n]}");
    const Field step = Field(document)["steps"].items().at(1).about("step 2");
    EXPECT_EQ(refusal_of([&] { step["b"].text(); }).message,
              "f.json:4: step 2: 'b' must be text, not a list");
    EXPECT_EQ(refusal_of([&] { step["c"].text(); }).message, "f.json:3: step 2: 'c' is missing");
}

TEST(Field, UnknownKeyGetsTheNearestKnownOne) {
    constexpr std::string_view keys[] = {"name", "dependsOn"};
    const Document document = yaml_document("name: a\ndepends_on: b");
    const Problem problem = refusal_of([&] { Field(document).allow_only(keys); });
    EXPECT_EQ(problem.message, "f.yaml:2: unknown key 'depends_on'");
    EXPECT_EQ(problem.hint, "Did you mean 'dependsOn'?");
}

TEST(Field, DollarsAreAPlainNumberAboveZero) {
    const auto dollars = [](const std::string& text) {
        return Field(yaml_document("cap: " + text))["cap"].dollars();
    };
    EXPECT_EQ(dollars("0.07"), 70'000);
    for (const char* text : {"0", "0.0000001", "-1", "5$", "1,5", "nan", "inf", "1e999", "''"}) {
        EXPECT_EQ(refusal_of([&] { dollars(text); }).code, "wrong_type") << text;
    }
    EXPECT_EQ(refusal_of([] { Field(json_document(R"("5")")).dollars(); }).code, "wrong_type");
}

TEST(Field, WholeNumberHasNoFractionAndKeepsItsRange) {
    EXPECT_EQ(Field(yaml_document("3")).whole_number(0, 3), 3);
    EXPECT_THAT(refusal_of([] { Field(yaml_document("1.5")).whole_number(0, 3); }).message,
                HasSubstr("a whole number"));
    EXPECT_THAT(refusal_of([] { Field(yaml_document("4")).whole_number(0, 3); }).message,
                HasSubstr("from 0 to 3"));
}

TEST(Field, OneTextStandsForAListOfOne) {
    const Document document = yaml_document("one: a\nmany: [a, b]\nnone:\n");
    EXPECT_THAT(Field(document)["one"].texts(), ElementsAre("a"));
    EXPECT_THAT(Field(document)["many"].texts(), ElementsAre("a", "b"));
    EXPECT_THAT(Field(document)["none"].texts(), IsEmpty());
    EXPECT_THAT(Field(document)["missing"]["deeper"].texts(), IsEmpty());
}

}  // namespace squads::testing
