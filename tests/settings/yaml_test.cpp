// The editor of nested keys.
#include <squads/support/yaml_tree.hpp>

#include "support/fixture.hpp"

namespace squads::testing {
namespace {

std::string set_in(const std::string& text, const KeyPath& keys, const Json& value) {
    return with_value("c.yaml", text, keys, value);
}

// Writes files in many of the ways that people do. Each comment has a number of its own.
class Typist {
public:
    explicit Typist(unsigned seed) : dice(seed) {}

    Dice dice;
    Words comments;
    const Words names{"a", "b", "c", "two words", "x.y", "é"};

    std::string file() {
        step_ = dice.one_in(2) ? 2 : 4;
        std::string text = (dice.one_in(5) ? "---\n" : "") + filler(0) +
                           (dice.one_in(6) ? flow(0) + remark() + "\n" : block(0, 0)) + filler(0);
        // A line after unended block text would add to that text, so such an edit is refused.
        if (text.ends_with('\n') && !text.ends_with("# text\n") && dice.one_in(4)) {
            text.pop_back();
        }
        return (dice.one_in(4) ? "\uFEFF" : "") +
               (dice.one_in(3) ? replace_all(text, "\n", "\r\n") : text);
    }

    std::string one_of(const Words& words) { return words[dice.below(words.size())]; }

private:
    std::string comment() {
        return comments.emplace_back(fmt::format("# note {}: it's [a] \"b", comments.size()));
    }
    std::string remark() { return dice.one_in(3) ? "  " + comment() : ""; }

    std::string filler(size_t indent) {
        return dice.one_in(4) ? std::string(dice.one_in(2) ? indent : 0, ' ') + comment() + "\n"
                              : std::string(dice.one_in(6) ? 1 : 0, '\n');
    }

    std::string scalar() {
        return one_of({"1", "true", "word", "it's so", "\"q # \\\" ]\"", "'a '' # }'", "a#b",
                       "http://h/p", "[]", "[x, 'y]']", "{}"});
    }

    std::string key(const std::string& name) { return dice.one_in(4) ? '"' + name + '"' : name; }

    std::string flow(int depth) {
        Words entries;
        for (const std::string& name : names) {
            if (dice.one_in(3)) {
                entries.push_back(key(name) + ": " +
                                  (depth < 2 && dice.one_in(3) ? flow(depth + 1) : scalar()));
            }
        }
        const std::string gap = dice.one_in(3) ? "\n" + std::string(16, ' ') : " ";
        return fmt::format("{{{}}}", fmt::join(entries, "," + gap));
    }

    std::string value(size_t indent, int depth) {
        const std::string inner(indent + step_, ' ');
        switch (dice.below(depth < 2 ? 10 : 7)) {
            case 0:
                return remark() + "\n";
            case 1:
                return " " + flow(depth + 1) + remark() + "\n";
            case 2:
                return fmt::format(" |{0}\n{1}[ -f \"x ] \n\n{1}  b: 'c\n{1}# text\n", remark(),
                                   inner);
            case 3: {
                const std::string item = (dice.one_in(2) ? inner : std::string(indent, ' ')) + "- ";
                std::string text = remark() + "\n";
                text += item + scalar() + remark() + "\n";
                return text + item + "k: v\n";
            }
            case 4:
                return " [\n" + inner + "x," + remark() + "\n" + inner + "y ]\n";
            case 5:
            case 6:
                return " " + scalar() + remark() + "\n";
            default: {
                const std::string head = remark() + "\n";
                return head + block(indent + step_, depth + 1);
            }
        }
    }

    std::string block(size_t indent, int depth) {
        std::string text;
        for (const std::string& name : names) {
            if (dice.one_in(2)) {
                text += filler(indent);
                text += std::string(indent, ' ') + key(name) + ":" + value(indent, depth);
            }
        }
        return text;
    }

    size_t step_ = 2;
};

void expect_layout_kept(const std::string& before, const std::string& after,
                        const Words& comments) {
    for (const std::string& comment : comments) {
        EXPECT_THAT(after, HasSubstr(comment));
    }
    EXPECT_EQ(before.starts_with("\uFEFF"), after.starts_with("\uFEFF"));
    if (before.find("\r\n") != std::string::npos && after.find('\n') != std::string::npos) {
        EXPECT_THAT(replace_all(after, "\r\n", ""), Not(HasSubstr("\n")));
    }
}

bool is_within(std::string_view part, std::string_view whole) {
    for (const char letter : whole) {
        part.remove_prefix(part.starts_with(letter) ? 1 : 0);
    }
    return part.empty();
}

Json::json_pointer pointer_to(const KeyPath& keys) {
    return Json::json_pointer(fmt::format("/{}", fmt::join(keys, "/")));
}

bool has_room_for(const Json& root, KeyPath keys) {
    for (keys.pop_back(); !keys.empty(); keys.pop_back()) {
        if (const Json* above = value_at(root, keys);
            above && !above->is_object() && !above->is_null()) {
            return false;
        }
    }
    return true;
}

}  // namespace

TEST(YamlTree, ChangesOnlyTheValue) {
    EXPECT_EQ(set_in("z: 1\na:\n    b: old  # why\n    c: 2\n", {"a", "b"}, "new"),
              "z: 1\na:\n    b: new  # why\n    c: 2\n");
    EXPECT_EQ(set_in("\uFEFFa:\r\n   b: 1\r\n\r\n# next\r\nz: 1", {"a", "c", "d"}, 2),
              "\uFEFFa:\r\n   b: 1\r\n   c:\r\n     d: 2\r\n\r\n# next\r\nz: 1");
    EXPECT_EQ(set_in("a: {b: 1}  # why\n", {"a", "c"}, Json({"no", "x"})),
              "a: {b: 1, c: [\"no\", x]}  # why\n");
    EXPECT_EQ(set_in("a:\n- x  # first\n- y\n", {"a"}, true), "# first\na: true\n");
    EXPECT_EQ(set_in("# empty", {"a", "b"}, "1"), "# empty\na:\n  b: \"1\"\n");
}

TEST(YamlTree, RemovesAKeyAndTheMapsThatItEmpties) {
    EXPECT_EQ(without_key("c.yaml", "z: 1\na:\n  b:\n    c: 1\ny: 2\n", {"a", "b", "c"}),
              "z: 1\ny: 2\n");
    EXPECT_EQ(without_key("c.yaml", "a: {b: 1, c: 2}\n", {"a", "c"}), "a: {b: 1}\n");
    EXPECT_EQ(without_key("c.yaml", "a: {b: 1, c: 2}\n", {"a", "b"}), "a: {c: 2}\n");
}

TEST(YamlTree, NeverChangesWhatSharesAnAnchor) {
    const std::string text = "a: &shared\n  k: x\nb: *shared\n";
    EXPECT_EQ(set_in(text, {"b", "k"}, "z"), "a: &shared\n  k: x\nb:\n  k: z\n");
    EXPECT_THROW(set_in(text, {"a", "k"}, "z"), Error);
}

TEST(YamlTree, AnyEditKeepsTheRestOfAnyFile) {
    const std::vector<Json> values{
        "word", "a: #b\n\"c\"", "null", "", true, Json({"x", "y z"}), Json({{"k", "v"}})};
    for (unsigned seed = 0; seed < 1500 && !HasFailure(); ++seed) {
        Typist typist(seed);
        const std::string before = typist.file();
        KeyPath keys(1 + typist.dice.below(3));
        std::ranges::generate(keys, [&] { return typist.one_of(typist.names); });
        SCOPED_TRACE(fmt::format("seed {}, key {}\n{}", seed, fmt::join(keys, "/"), before));
        Json tree = parse_yaml("c.yaml", before).root();
        const Json& value = values[typist.dice.below(values.size())];
        if (!has_room_for(tree, keys)) {
            EXPECT_THROW(set_in(before, keys, value), Error);
            continue;
        }
        std::string after;
        ASSERT_NO_THROW(after = set_in(before, keys, value));
        expect_layout_kept(before, after, typist.comments);
        const bool was_there = value_at(tree, keys) != nullptr;
        tree[pointer_to(keys)] = value;
        EXPECT_EQ(parse_yaml("c.yaml", after).root(), tree);
        // A new key only adds bytes, so all the others keep their order.
        EXPECT_TRUE(was_there || is_within(before, after)) << after;

        for (const std::string& text : {before, after}) {
            std::string removed;
            ASSERT_NO_THROW(removed = without_key("c.yaml", text, keys)) << text;
            expect_layout_kept(text, removed, typist.comments);
            EXPECT_EQ(value_at(parse_yaml("c.yaml", removed).root(), keys), nullptr);
        }
    }
}

TEST(YamlTree, ADamagedFileIsEditedRightlyOrRefused) {
    int refused = 0;
    for (unsigned seed = 0; seed < 1000; ++seed) {
        Typist typist(seed);
        std::string text = typist.file();
        text.insert(
            typist.dice.below(text.size() + 1),
            typist.one_of({"\"", "[", "}", ": ", "\t", "\n ", "*z", "&z ", "? ", "\xff", "\r"}));
        SCOPED_TRACE(text);
        Json tree;
        try {
            tree = parse_yaml("c.yaml", text).root();
        } catch (const Error&) {
            ++refused;
            EXPECT_THROW(set_in(text, {"a"}, "v"), Error);
            EXPECT_THROW(without_key("c.yaml", text, {"a"}), Error);
            continue;
        }
        try {
            const std::string after = set_in(text, {"a"}, "v");
            tree["a"] = "v";
            EXPECT_EQ(parse_yaml("c.yaml", after).root(), tree);
        } catch (const Error& error) {
            EXPECT_THAT(error.problem().code, ::testing::AnyOf("layout", "wrong_type"));
        }
    }
    EXPECT_GT(refused, 100);
}

}  // namespace squads::testing
