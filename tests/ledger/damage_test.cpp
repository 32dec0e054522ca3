// Transcripts that are cut off, rewritten or unsound.
#include <sys/stat.h>

#include "ledger.hpp"

namespace squads::testing {

using Damage = LedgerTest;

TEST_F(Damage, ACutOffLineCountsOnceItIsWhole) {
    const std::string second = line("b", 20);
    append(transcript, line("a", 1) + second.substr(0, 70));
    EXPECT_EQ(output_tokens(), 1);
    EXPECT_EQ(everything()["unreadable"]["lines"], 0);

    append(transcript, second.substr(70, second.size() - 71));
    EXPECT_EQ(output_tokens(), 21);

    append(transcript, "\n" + line("b", 300));
    EXPECT_EQ(output_tokens(), 301);
}

TEST_F(Damage, OnlyNewBytesAreRead) {
    const std::string filler = Json{{"text", std::string(5000, 'x')}}.dump() + "\n";
    write(transcript, filler + line("a", 1) + filler);
    EXPECT_EQ(output_tokens(), 1);

    write(transcript, filler + line("b", 2) + filler + line("c", 10));

    EXPECT_EQ(output_tokens(), 11);
}

TEST_F(Damage, AFileMayBeRewrittenTruncatedMovedOrCopied) {
    write(transcript, line("a", 1) + line("b", 2));
    EXPECT_EQ(output_tokens(), 3);

    const auto written = fs::last_write_time(transcript);
    write(transcript, line("a", 1) + line("c", 4));
    fs::last_write_time(transcript, written);
    EXPECT_EQ(output_tokens(), 7);

    write(transcript, line("d", 8));
    EXPECT_EQ(output_tokens(), 15);

    write(transcript, line("e", 16) + line("b", 2) + line("d", 8));
    EXPECT_EQ(output_tokens(), 31);

    fs::rename(transcript.parent_path(), home / ".claude/projects/q");
    fs::copy(home / ".claude/projects/q", home / ".claude/projects/r");
    EXPECT_EQ(output_tokens(), 31);
}

TEST_F(Damage, ReformattedJsonIsRead) {
    write(transcript, "\xEF\xBB\xBF" + reply("a", 1).dump() + "\r\n\r\n" + reply("b", 2).dump(2) +
                          "\n  " + reply("c", 4).dump() + " \n" + reply("d", 8).dump(1, '\t'));

    EXPECT_EQ(output_tokens(), 15);
    EXPECT_EQ(everything()["unreadable"]["lines"], 0);
}

TEST_F(Damage, JsonWithNoIndentationIsRead) {
    const Json blocks{{"content", {{{"input", Json::object()}}, {{"text", "}"}}}}};
    write(transcript, reply("a", 1, {{"message", blocks}}).dump(0) + "\n" + line("b", 2) +
                          reply("c", 4).dump(0) + "\n");

    EXPECT_EQ(output_tokens(), 7);
    EXPECT_EQ(everything()["unreadable"]["lines"], 0);
}

TEST_F(Damage, RecordsNeedNoLineFeedBetweenThem) {
    write(transcript, reply("a", 1).dump() + reply("b", 2).dump());
    EXPECT_EQ(output_tokens(), 3);
    const std::string last = reply("e", 16).dump();
    append(transcript,
           "\r" + reply("c", 4).dump() + "\r" + reply("d", 8).dump() + "\r" + last.substr(0, 50));
    EXPECT_EQ(output_tokens(), 15);
    append(transcript, last.substr(50) + reply("f", 32).dump() + line("g", 64));

    EXPECT_EQ(output_tokens(), 127);
    EXPECT_EQ(everything()["unreadable"]["lines"], 0);
}

TEST_F(Damage, ARecordAfterACutOneCountsAtOnceAndAnInnerObjectIsNone) {
    const std::string first = line("a", 1);
    const size_t inner_end = first.find("}}") + 2;
    write(transcript, first.substr(0, inner_end));
    EXPECT_EQ(everything()["unreadable"]["lines"], 0);

    append(transcript, first.substr(inner_end) + first.substr(0, 60) + reply("b", 2).dump());
    for (int round = 0; round < 2; ++round) {
        EXPECT_EQ(output_tokens(), 3);
        EXPECT_EQ(everything()["unreadable"]["files"],
                  Json::array({{{"path", transcript}, {"lines", 1}, {"firstLine", 2}}}));
        append(transcript, "\n");
    }
}

TEST_F(Damage, AUsageOfAnotherShapeIsReported) {
    const Json foreign{{"input_tokens", nullptr}, {"output_tokens", nullptr}, {"prompt_tokens", 5}};
    append(transcript, line("a", 1, {{"message", {{"usage", "oops"}}}}) +
                           line("b", 1, {{"message", {{"usage", foreign}}}}));

    EXPECT_EQ(everything()["unreadable"]["lines"], 2);
}

TEST_F(Damage, LaterRecordsSupplyAMissingModelAndFolder) {
    const Json blank{{"cwd", nullptr}, {"message", {{"model", nullptr}}}};
    append(transcript, line("a", 1, {{"cwd", nullptr}}) + line("b", 2, blank));
    EXPECT_EQ(output_tokens(), 3);
    append(transcript, line("b", 2));

    EXPECT_EQ(outputs(json({"cost", "--by", "model"})), Json({{"claude-sonnet-4-5", 3}}));
}

TEST_F(Damage, ALineIsNamedOnceHoweverManyLinksLeadToIt) {
    append(transcript, "not JSON\n");
    fs::create_symlink("one.jsonl", transcript.parent_path() / "alias.jsonl");
    fs::create_directory_symlink(".", transcript.parent_path() / "loop");
    make_folders(home / ".config");
    fs::create_directory_symlink(home / ".claude", home / ".config/claude");

    EXPECT_EQ(everything()["unreadable"]["files"],
              Json::array({{{"path", transcript}, {"lines", 1}, {"firstLine", 1}}}));
}

TEST_F(Damage, AFolderThatCannotBeSearchedIsNamed) {
    append(transcript, line("a", 1));
    fs::permissions(home / ".claude", fs::perms::none);
    const Result cost = unprivileged({"cost"});
    const Result context = unprivileged({"context"});
    fs::permissions(home / ".claude", fs::perms::owner_all);

    EXPECT_THAT(cost.err, HasSubstr(".claude/projects: Permission denied"));
    EXPECT_THAT(context.out, HasSubstr("some usage unreadable"));
}

TEST_F(Damage, OnlyADamagedLedgerIsToBeMovedAside) {
    append(transcript, line("a", 1));
    EXPECT_EQ(output_tokens(), 1);
    append(transcript, line("b", 2));
    shell("chmod -R a-w " + ledger.string());
    EXPECT_THAT(unprivileged({"cost"}).err, AllOf(HasSubstr("writable"), Not(HasSubstr("aside"))));
    shell("chmod -R u+w " + ledger.string());
    EXPECT_EQ(output_tokens(), 3);

    std::string bytes = read(ledger / "ledger.db");
    std::fill(bytes.begin() + 4096, bytes.end(), '\0');
    write(ledger / "ledger.db", bytes);

    EXPECT_THAT(squads({"cost"}).err, AllOf(HasSubstr("malformed"), HasSubstr("aside")));
}

TEST_F(Damage, OddTextAndNumbersBesideTheUsageLoseNoCall) {
    int number = 0;
    for (const char* odd : {R"("half a pair \ud83d")", R"("\ude00 \ud83d\ude00 \\ud83d")",
                            "\"\xFF\xC3\"", "123456789012345678901234567890"}) {
        append(transcript,
               replace_all(line(std::to_string(++number), 1, {{"odd", "ODD"}}), "\"ODD\"", odd));
    }

    EXPECT_EQ(output_tokens(), 4);
}

TEST_F(Damage, MissingFieldsLoseNoCall) {
    append(transcript, line("a", 1, {{"sessionId", nullptr}, {"timestamp", nullptr}}) +
                           line("", 2, {{"requestId", "r"}, {"cwd", nullptr}}) + line("", 4) +
                           line("b", 8, {{"message", {{"model", nullptr}}}}));

    EXPECT_EQ(outputs(json({"cost", "--by", "session"})), Json({{"one", 15}}));
}

TEST_F(Damage, UnreadableLinesAreCountedAndNamedEachTime) {
    append(transcript, line("a", 1) + "not JSON\n" + line("cut", 100).substr(0, 90) +
                           line("b", 2, {{"text", "}\\\"{"}}) +
                           line("c", 0, {{"message", {{"usage", {{"output_tokens", "many"}}}}}}) +
                           std::string(100, '\0') + line("d", 4));
    EXPECT_EQ(output_tokens(), 7);

    EXPECT_EQ(everything()["unreadable"]["lines"], 4);
    EXPECT_THAT(squads({"cost"}).err, HasSubstr("one.jsonl:2: 4 lines could not be read"));
}

TEST_F(Damage, ALineAboveTheLimitIsNamedAndThoseAroundItCount) {
    const auto padded = [&](const std::string& id, int output, size_t bytes) {
        return "{\"text\":\"" + std::string(bytes, 'x') + "\"," + line(id, output).substr(1);
    };
    append(transcript, padded("a", 1, (64 << 20) - 1000));
    append(transcript, padded("b", 100, 65 << 20));
    EXPECT_EQ(output_tokens(), 1);
    append(transcript, line("c", 2));

    const Json report = everything();

    EXPECT_EQ(report["totals"]["outputTokens"], 3);
    EXPECT_EQ(report["unreadable"]["files"],
              Json::array({{{"path", transcript}, {"lines", 1}, {"firstLine", 2}}}));
}

TEST_F(Damage, PipesAndCirclesOfLinksAreWalkedPast) {
    append(root / "elsewhere/two.jsonl", line("b", 2));
    append(transcript, line("a", 1));
    ::mkfifo((transcript.parent_path() / "pipe.jsonl").c_str(), 0600);
    fs::create_directory_symlink("..", transcript.parent_path() / "up");
    fs::create_directory_symlink(root / "elsewhere", home / ".claude/projects/linked");
    fs::create_symlink("nowhere", transcript.parent_path() / "gone.jsonl");

    EXPECT_EQ(output_tokens(), 3);
}

TEST_F(Damage, RandomDamageNeverLosesASoundLine) {
    Dice dice(1);
    const Words pieces{"{",         "}",
                       "\"",        "\\",
                       "\"usage\"", ":",
                       ",",         "[",
                       "\\ud83d",   "\xFF",
                       " ",         "1e999",
                       "null",      std::string(1, '\0'),
                       "\n",        "\"type\":\"assistant\""};
    std::string text;
    for (int number = 0; number < 1000; ++number) {
        text +=
            dice.text(pieces, 12) + (dice.one_in(2) ? "\n" : "") + line(std::to_string(number), 1);
    }
    for (const char* path :
         {".codex/sessions/a.jsonl", ".gemini/tmp/a/chats/a.jsonl", ".pi/agent/sessions/a.jsonl",
          ".copilot/session-state/a/events.jsonl", ".local/share/opencode/opencode.db"}) {
        write(home / path, text);
    }
    write(transcript, text);

    const Json report = everything();

    EXPECT_EQ(report["totals"]["outputTokens"], 1000);
    EXPECT_THAT(report["unreadable"]["errors"].dump(), HasSubstr("opencode.db"));
}

TEST_F(Damage, TheLedgerIsPrivateAndHoldsNoConversation) {
    append(transcript, line("a", 1, {{"message", {{"content", "THE SECRET"}}}}) + "THE SECRET\n" +
                           R"({"text": "THE SECRET)");
    EXPECT_EQ(output_tokens(), 1);

    EXPECT_EQ(fs::status(ledger).permissions(), fs::perms::owner_all);
    for (const std::string& name : names_in(ledger)) {
        EXPECT_EQ(read(ledger / name).find("SECRET"), std::string::npos);
    }
}

TEST_F(Damage, ALedgerThatCannotBeUsedIsLeftAsItIs) {
    append(transcript, line("a", 1));
    EXPECT_EQ(output_tokens(), 1);
    std::string later = read(ledger / "ledger.db");
    later[63] = 9;  // The last byte of SQLite's user_version.
    write(ledger / "ledger.db", later);
    EXPECT_EQ(everything()["error"]["code"], "ledger_too_new");

    write(ledger / "ledger.db", std::string(5000, 'x'));

    EXPECT_THAT(squads({"cost"}).err, HasSubstr("aside"));
    EXPECT_THAT(squads({"context"}).out, HasSubstr("not known"));
    EXPECT_EQ(read(ledger / "ledger.db"), std::string(5000, 'x'));
}

}  // namespace squads::testing
