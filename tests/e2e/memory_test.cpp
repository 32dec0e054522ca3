// Writing and searching memory.
#include <set>
#include <thread>

#include "support/fixture.hpp"
#include "support/recall_set.hpp"

namespace squads::testing {

class Memory : public ScratchTest {
protected:
    void SetUp() override {
        write(".agents/squads/eng/SQUAD.md", "# Eng\n\n## Goals\n\n## Notes\nTHE END\n");
    }

    Words find(const std::string& query, Words options = {}) {
        options.insert(options.begin(), {"memory", "query", query});
        const Json reply = json(options);
        Words texts;
        for (const Json& note : reply.at("results")) {
            texts.push_back(note["text"]);
        }
        return texts;
    }
};

TEST_F(Memory, FindsIdentifiersAccentsOtherScriptsAndSlips) {
    const std::vector<std::pair<std::string, Words>> notes{
        {"getUserById returns null for guests", {"getUserById", "get_user_by_id", "guest"}},
        {"A user can get an id by mail", {"mail"}},
        {"The c++ build needs ninja", {"c++", "C++"}},
        {"Plan c is in c# and in c", {"c#"}},
        {"ENG-7 is blocked", {"ENG-7", "eng7"}},
        {"ENG-70 and ENG-8 need 7 days", {"ENG-70"}},
        {"Le café de Zoë à Łódź", {"cafe", "ZOE", "lodz", "café"}},
        {"数据库连接池已经耗尽", {"连接池", "池"}},
        {"キャッシュを削除した", {"キャッシュ"}},
        {"Authentication uses PostgreSQL",
         {"auth", "authenticaton", "authetnication", "postgres", "postgresql"}},
        {"To be or not to be", {"to be"}}};
    std::string text;
    for (const auto& [note, queries] : notes) {
        text += "- " + note + "\n";
    }
    write(".agents/memory/eng/dev/learnings.md", text);

    for (const auto& [note, queries] : notes) {
        for (const std::string& query : queries) {
            const Words found = find(query);
            EXPECT_EQ(found.empty() ? "" : found[0], note) << query;
        }
    }
    EXPECT_THAT(find("ninja"), ElementsAre("The c++ build needs ninja"));
    for (const char* query : {"zebra", "\"*( NEAR", "%"}) {
        EXPECT_THAT(find(query), IsEmpty());
    }
    EXPECT_EQ(json({"memory", "query", "build"})["results"][0]["highlights"],
              parse_json("[[8, 13]]"));
}

TEST_F(Memory, SeesHandEditsAtOnceAndDoesWithoutItsCache) {
    for (const std::string word : {"apple", "grape", "lemon"}) {
        write(".agents/memory/eng/dev/state.md", "an " + word);
        EXPECT_THAT(find("apple grape lemon"), ElementsAre("an " + word));
    }
    shell(
        "for file in ~/.cache/squads/memory*/*; do echo torn, and long enough to be looked at > "
        "$file; done");
    EXPECT_THAT(find("lemon"), ElementsAre("an lemon"));
    shell("rm -r ~/.cache; touch ~/.cache");
    EXPECT_THAT(find("lemon", {"-s", "eng", "-a", "dev"}), ElementsAre("an lemon"));
    EXPECT_THAT(find("lemon", {"-a", "other"}), IsEmpty());
    shell("rm -r .agents/memory/eng");
    EXPECT_THAT(find("lemon"), IsEmpty());
}

TEST_F(Memory, RecallsMoreThanPlainBm25OnTheHeldOutQuestions) {
    const RecallSet set(*this);
    EXPECT_GT(set.recall(RecallSet::Half::HeldOut, set.product()),
              set.recall(RecallSet::Half::HeldOut, set.plain_bm25()) + 0.1);
}

TEST_F(Memory, LearningsAndFeedbackReadBack) {
    squads({"learn", "Always warm\n---\n## the cache", "-s", "ENG", "-t", "Perf, ci", "--context",
            "nightly"});
    squads({"learn", "The login fix failed", "-s", "eng"});
    EXPECT_EQ(json({"learn", "The login fix failed", "-s", "eng"})["added"], false);
    EXPECT_THAT(squads({"learn", "-s is for squads", "-s", "egn"}).err,
                HasSubstr("Did you mean 'eng'?"));

    const Json shown = json({"learnings", "show", "eng"})["learnings"];
    ASSERT_EQ(shown.size(), 2);
    EXPECT_EQ(shown[0]["category"], "failure");
    EXPECT_EQ(shown[1]["insight"], "Always warm\n---\n## the cache");
    EXPECT_EQ(json({"learnings", "show", "eng", "--tag", "perf", "--category",
                    "pattern"})["learnings"][0]["context"],
              "nightly");
    EXPECT_EQ(json({"learnings", "show", "general"})["learnings"][0]["insight"],
              "-s is for squads");

    for (const char* rating : {"2", "4", "5", "5"}) {
        squads({"feedback", "add", "eng", rating, "Fine", "-l", "Verdict first"});
    }
    EXPECT_EQ(squads({"feedback", "add", "eng", "6", "x"}).exit, 2);
    EXPECT_EQ(json({"feedback", "show", "eng", "-n", "1"})["feedback"][0]["learnings"],
              Json({"Verdict first"}));
    EXPECT_EQ(json({"feedback", "stats"})["squads"][0],
              parse_json(R"({"squad": "eng", "count": 4, "average": 4, "trend": "up"})"));
    EXPECT_THAT(squads({"memory", "read", "eng"}).out, HasSubstr("From feedback"));
}

TEST_F(Memory, NoNameOrLinkLeadsOutOfTheProject) {
    write(root / "outside/state.md", "a secret");
    make_folders(project / ".agents/memory/eng");
    fs::create_directory_symlink(root / "outside", project / ".agents/memory/eng/linked");
    for (const Words& line : std::vector<Words>{{"memory", "write", "../x", "a"},
                                                {"memory", "update", "eng", "a", "-a", "../../x"},
                                                {"learn", "a", "-s", "/tmp"},
                                                {"memory", "update", "eng", "a", "-a", "linked"},
                                                {"memory", "show", ".."},
                                                {"goal", "set", "../squads/eng", "a"}}) {
        EXPECT_EQ(squads(line).exit, 2) << line.back();
    }
    EXPECT_THAT(find("secret"), IsEmpty());
    EXPECT_THAT(names_in(root / "outside"), ElementsAre("state.md"));
}

TEST_F(Memory, FiftyWritersSomeKilledMidwayLoseAndTearNothing) {
    Dice dice(3);
    std::map<std::string, bool> acknowledged;
    for (int round = 0; round < 4; ++round) {
        std::vector<std::pair<std::string, Child>> writers;
        for (int writer = 0; writer < 50; ++writer) {
            const std::string text =
                fmt::format("mark{}x{} {} end", round, writer, std::string(2000, 'x'));
            writers.emplace_back(text, start(std::vector<Words>{{"learn", text, "-s", "eng"},
                                                                {"goal", "set", "eng", text},
                                                                {"memory", "update", "eng", text,
                                                                 "-a", "shared"}}[writer % 3]));
            if (dice.one_in(3)) {
                std::this_thread::sleep_for(std::chrono::microseconds(dice.below(6000)));
                writers[writers.size() - 1 - dice.below(std::min<size_t>(writers.size(), 3))]
                    .second.signal(SIGKILL);
            }
        }
        for (auto& [text, child] : writers) {
            const int exit = child.wait().exit;
            EXPECT_TRUE(exit == 0 || exit == 128 + SIGKILL) << exit;
            acknowledged[text] = exit == 0;
        }
    }

    std::multiset<std::string> written;
    for (const auto& [line, list, key] :
         {std::tuple{Words{"goal", "list"}, "goals", "description"},
          {Words{"learnings", "show", "-n", "0"}, "learnings", "insight"}}) {
        const Json reply = json(line);
        for (const Json& entry : reply.at(list)) {
            EXPECT_TRUE(acknowledged.contains(entry[key])) << entry[key];
            written.insert(text_of(entry[key]));
        }
    }
    for (const auto& [text, was] : acknowledged) {
        EXPECT_TRUE(written.count(text) == 1 || (!was && !written.contains(text)))
            << text.substr(0, 10);
    }
    EXPECT_GT(std::ranges::count_if(acknowledged, [](const auto& entry) { return !entry.second; }),
              0);
    EXPECT_THAT(read(".agents/squads/eng/SQUAD.md"),
                ::testing::EndsWith(" end\n\n## Notes\nTHE END\n"));
}

}  // namespace squads::testing
