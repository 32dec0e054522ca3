// squads install, squads uninstall, and the hook that they set up.
#include <squads/support/text.hpp>

#include "support/fixture.hpp"

namespace squads::testing {

class Hooks : public ScratchTest {
protected:
    using Tree = std::map<std::string, std::string>;

    const fs::path settings = home / ".claude/settings.json";
    const fs::path skill = home / ".claude/skills/squad/SKILL.md";
    const Words assistants{"claude",   "gemini",   "codex",   "pi",
                           "indusagi", "opencode", "copilot", "cursor"};

    // Only squads is on PATH, so that no assistant of this machine's counts as present.
    Hooks() {
        make_folders(root / "own");
        fs::create_symlink(program, root / "own/squads");
        usual_path = std::exchange(variables["PATH"], root / "own");
    }

    void add_squad() { write(".agents/squads/eng/SQUAD.md", "## Goals\n- [ ] Tame the cache\n"); }

    Tree tree(const fs::path& folder) const {
        Tree files;
        for (const auto& entry : fs::recursive_directory_iterator(folder)) {
            files[entry.path().lexically_relative(folder)] =
                entry.is_regular_file() ? read(entry) : "/";
        }
        return files;
    }

    // "claude skill created", for each part.
    Words outcomes(Words arguments) {
        const Json reply = json(std::move(arguments));
        Words lines;
        for (const Json& change : reply.at("changes")) {
            lines.push_back(fmt::format("{} {} {}", text_of(change["assistant"]),
                                        text_of(change["part"]), text_of(change["outcome"])));
        }
        return lines;
    }

    std::string command_in(const fs::path& file) const {
        return parse_json(read(file))["hooks"]["SessionStart"].back()["hooks"][0]["command"];
    }

    Result run_hook(const std::string& command) { return spawn({"/bin/sh", "-c", command}).wait(); }

    // Runs from a copy of the product in a folder that needs quoting, and returns that folder.
    fs::path move_product() {
        fs::path copy = root / "it's a $HOME \"copy\"";
        make_folders(copy / "bin");
        fs::copy_file(program, copy / "bin/squads");
        fs::create_directory_symlink(BUILD_DIR "/lib", copy / "lib");
        fs::create_directory_symlink(BUILD_DIR "/share", copy / "share");
        program = copy / "bin/squads";
        return copy;
    }

    std::string usual_path;
};

TEST_F(Hooks, ARealSessionGetsTheSkillAndTheProjectsGoalsButOurOwnRunsDoNot) {
    add_squad();
    ASSERT_EQ(squads({"install"}).exit, 0);
    variables["PATH"] = usual_path;
    const ModelServer server(*this, [](const auto&) { return say("ok"); });

    ASSERT_EQ(shell("echo hello | claude -p").exit, 0);
    const ModelRequest session = server.requests().at(0);
    EXPECT_THAT(session.system + session.said,
                AllOf(HasSubstr("Tame the cache"), HasSubstr("squad: Work with the squads")));

    recipe({{{"name", "a"}, {"prompt", "go"}}});
    ASSERT_EQ(squads({"run", "r.json", "go"}).exit, 0);
    const ModelRequest agent = server.requests().back();
    EXPECT_TRUE(agent.is_from("a"));
    EXPECT_THAT(agent.system + agent.said, Not(HasSubstr("Tame the cache")));
}

TEST_F(Hooks, InstallsForThoseThatArePresentElseForClaudeCode) {
    EXPECT_THAT(outcomes({"install", "--dry-run"}),
                ElementsAre("claude skill created", "claude /team created", "claude /swarm created",
                            "claude hook created", "claude prompt-hook created",
                            "claude status-line created", "claude server created"));
    EXPECT_THAT(tree(home), IsEmpty());

    make_folders(home / ".gemini");
    write_program(root / "own/pi", "");
    EXPECT_THAT(outcomes({"install"}),
                ElementsAre("gemini skill created", "gemini /team created", "gemini /swarm created",
                            "gemini hook created", "gemini prompt-hook created",
                            "gemini server created", "pi skill created", "pi hook created"));
    const Tree installed = tree(home);
    EXPECT_THAT(outcomes({"install", "pi"}),
                ElementsAre("pi skill unchanged", "pi hook unchanged"));
    EXPECT_THAT(outcomes({"uninstall", "--dry-run"}), Contains("gemini hook removed"));
    EXPECT_EQ(tree(home), installed);

    const Result mistyped = squads({"install", "claud"});
    EXPECT_EQ(mistyped.exit, 2);
    EXPECT_THAT(mistyped.err, HasSubstr("'claude'"));
}

TEST_F(Hooks, UninstallLeavesNoTraceForAnyAssistant) {
    write(".github/workflows/ci.yml", "on: push\n");
    write(home / ".cursor/hooks.json", "{}");
    const Tree user_files = tree(home);
    const Tree project_files = tree(project);
    for (const std::string& assistant : assistants) {
        EXPECT_EQ(squads({"install", assistant}).exit, 0);
        EXPECT_EQ(squads({"install", assistant, "--project"}).exit, 0);
    }
    EXPECT_EQ(parse_json(read(home / ".cursor/hooks.json"))["version"], 1);
    EXPECT_TRUE(has(".github/skills/squad/SKILL.md"));
    for (const auto& [name, content] : tree(project)) {
        EXPECT_THAT(content, Not(HasSubstr(BUILD_DIR))) << name;
    }

    EXPECT_EQ(squads({"uninstall"}).exit, 0);
    EXPECT_EQ(tree(home), user_files);
    EXPECT_EQ(squads({"uninstall", "--project"}).exit, 0);
    EXPECT_EQ(tree(project), project_files);
    EXPECT_EQ(squads({"uninstall"}).out, "There is nothing to remove.\n");
    EXPECT_EQ(squads({"-C", home, "install", "--project"}).exit, 2);
}

TEST_F(Hooks, VariablesMoveClaudeCodesFolder) {
    variables["CLAUDE_CONFIG_DIR"] = root / "config";
    squads({"install"});
    variables["SQUAD_CLAUDE_DIR"] = root / "squad";
    squads({"install"});
    EXPECT_TRUE(has(root / "config/settings.json"));
    EXPECT_TRUE(has(root / "squad/skills/squad/SKILL.md"));
    EXPECT_THAT(tree(home), IsEmpty());
}

TEST_F(Hooks, TheEntryIsLaidOutLikeItsNeighboursAndLinksAndModesStay) {
    const fs::path target = home / "dotfiles/gemini.json";
    write(target, "{\r\n\t\"z\": 1.50 // why\r\n}\r\n");
    const auto mode = fs::perms::owner_read | fs::perms::owner_write;
    fs::permissions(target, mode);
    make_folders(home / ".gemini");
    fs::create_symlink(target, home / ".gemini/settings.json");

    squads({"install"});

    EXPECT_THAT(read(target),
                AllOf(::testing::StartsWith("{\r\n\t\"z\": 1.50, // why\r\n\t\"hooks\": {\r\n"
                                            "\t\t\"SessionStart\": [\r\n\t\t\t{\r\n"),
                      ::testing::EndsWith("\r\n\t\t\t}\r\n\t\t}\r\n\t}\r\n}\r\n")));
    EXPECT_EQ(fs::status(target).permissions(), mode);
}

TEST_F(Hooks, WhatTheUserAddsLaterOutlivesUninstall) {
    squads({"install"});
    const Json own{{"type", "command"}, {"command", "squads hook session-start"}};
    Json edited = parse_json(read(settings));
    edited["hooks"]["SessionStart"][0]["hooks"][0]["timeout"] = 3;
    edited["hooks"]["SessionStart"][0]["hooks"].push_back(own);
    edited["model"] = "opus";
    write(settings, edited.dump(4));
    write(skill.parent_path() / "notes.md", "mine");

    EXPECT_THAT(outcomes({"install"}), Contains("claude hook unchanged"));
    squads({"uninstall"});

    edited["hooks"]["SessionStart"][0]["hooks"].erase(0);
    edited["hooks"].erase("UserPromptSubmit");
    edited.erase("statusLine");
    EXPECT_EQ(read(settings), edited.dump(4));
    EXPECT_THAT(names_in(skill.parent_path()), ElementsAre("notes.md"));
}

TEST_F(Hooks, SettingsThatCannotBeUnderstoodAreNamedAndKeptAndTheRestGoOn) {
    make_folders(home / ".codex");
    for (const std::string text :
         {"{\n\"a\": 1,}", "{\n// no comments here\n}", "{\n\"hooks\": []}",
          "{\"hooks\": {\n\"SessionStart\": null}}", "{\"a\": 1,\n\"a\": 2}", "{\n\"\xff\": 1}"}) {
        write(settings, text);
        const Result result = squads({"install", "-f"});
        EXPECT_EQ(result.exit, 1) << text;
        EXPECT_THAT(result.out, HasSubstr(settings.string() + ":2: ")) << text;
        EXPECT_TRUE(has(home / ".codex/hooks.json"));
        squads({"uninstall", "-f"});
        EXPECT_EQ(read(settings), text);
        make_folders(home / ".codex");
    }
    EXPECT_EQ(squads({"uninstall"}).exit, 1);
    write(settings, "[]");
    EXPECT_THAT(squads({"install", "claude"}).out, HasSubstr("the settings must be an object"));
}

TEST_F(Hooks, ASkillThatIsEditedOrNotOursIsKeptUnlessForced) {
    squads({"install"});
    const std::string ours = read(skill);
    for (const std::string& text : {std::string("mine\n"), ours + "more\n", "x" + ours}) {
        write(skill, text);
        EXPECT_THAT(outcomes({"install"}), Contains("claude skill kept"));
        EXPECT_THAT(outcomes({"uninstall"}), Contains("claude skill kept"));
        EXPECT_EQ(read(skill), text);
        squads({"install", "-f"});
        EXPECT_EQ(read(skill), ours);
        write(skill, text);
        squads({"uninstall", "-f"});
        EXPECT_THAT(tree(home), IsEmpty());
    }
    write(skill, replace_all(ours, "\n", "\r\n"));
    EXPECT_THAT(outcomes({"install"}), Contains("claude skill unchanged"));
    EXPECT_THAT(outcomes({"uninstall"}), Contains("claude skill removed"));
}

TEST_F(Hooks, InstallingFromANewPlaceUpdatesTheHooksAndStillUninstallsCleanly) {
    squads({"install", "claude"});
    squads({"install", "pi"});
    move_product();
    EXPECT_THAT(outcomes({"install"}),
                ::testing::IsSupersetOf({"claude skill unchanged", "claude hook updated",
                                         "claude status-line updated", "claude server updated",
                                         "pi skill unchanged", "pi hook updated"}));
    squads({"uninstall"});
    EXPECT_THAT(tree(home), IsEmpty());
}

TEST_F(Hooks, InstallsAtOnceAddOneEntry) {
    std::vector<Child> children;
    while (children.size() < 12) {
        children.push_back(start({"install"}));
    }
    for (Child& child : children) {
        EXPECT_EQ(child.wait().exit, 0);
    }
    EXPECT_EQ(parse_json(read(settings))["hooks"]["SessionStart"].size(), 1);
}

TEST_F(Hooks, TheHookFindsSquadsByItsPlaceElseOnPath) {
    add_squad();
    const fs::path copy = move_product();
    squads({"install"});
    const std::string command = command_in(settings);

    variables["PATH"] = "/nowhere";
    EXPECT_THAT(run_hook(command).out, HasSubstr("Tame the cache"));
    fs::remove_all(copy);
    variables["PATH"] = root / "own";
    EXPECT_THAT(run_hook(command).out, HasSubstr("Tame the cache"));
}

TEST_F(Hooks, TheHookIsSilentAndSucceedsWhateverGoesWrong) {
    squads({"install", "--project"});
    const std::string command = command_in(".claude/settings.json");
    const auto expect_silence = [&](std::string_view when, const std::string& before = "") {
        const Result result = run_hook(before + command);
        EXPECT_EQ(result.exit, 0) << when;
        EXPECT_EQ(result.out + result.err, "") << when;
    };
    expect_silence("no squads in the project");
    expect_silence("JSON is the user's usual output", "SQUAD_JSON=1 ");
    add_squad();
    expect_silence("inside a run", "SQUADS_RUN_ID=r ");
    fs::remove(root / "own/squads");
    expect_silence("removed");
    for (const std::string script :
         {"echo half; echo why >&2; exit 2", "echo half; kill -SEGV $$", "exec /bin/sleep 600"}) {
        write_program(root / "own/squads", "#!/bin/sh\n" + script);
        expect_silence(script);
    }
    write_program(root / "own/squads", "#!/bin/sh\nexec /bin/cat");
    expect_silence("stdin is not read", "echo input | ");
    EXPECT_THAT(processes(), IsEmpty());
}

TEST_F(Hooks, EachAssistantGetsTheContextInItsOwnForm) {
    add_squad();
    const std::string context = json({"hook", "session-start"})["context"];
    ASSERT_THAT(context, HasSubstr("Tame the cache"));
    const Json specific{{"hookSpecificOutput",
                         {{"hookEventName", "SessionStart"}, {"additionalContext", context}}}};
    EXPECT_EQ(squads({"hook", "session-start", "gemini"}).json(), specific);
    EXPECT_EQ(squads({"hook", "session-start", "codex"}).json(), specific);
    EXPECT_EQ(squads({"hook", "session-start", "copilot"}).json()["additionalContext"], context);

    // Cursor starts the user's hooks in its own folder.
    squads({"install", "cursor"});
    directory = home / ".cursor";
    variables["CURSOR_PROJECT_DIR"] = project;
    const Json hooks = parse_json(read(directory / "hooks.json"))["hooks"];
    EXPECT_EQ(run_hook(hooks["sessionStart"][0]["command"]).json()["additional_context"], context);
}

// Writes settings in any layout that JSON with comments allows.
class SettingsWriter {
public:
    SettingsWriter(unsigned seed, bool comments) : dice_(seed) {
        const std::string line = dice_.one_in(3) ? "\r\n" : "\n";
        gaps_ = {" ", "\t", line, line + "  "};
        if (comments) {
            gaps_.insert(gaps_.end(), {"// \"a\": {, " + line, "/* ], // */", "/*" + line + "*/"});
        }
        longest_gap_ = dice_.below(4);
    }

    std::string file(const std::string& event) {
        const std::string mark = dice_.one_in(5) ? "\uFEFF" : "";
        if (dice_.one_in(20)) {
            return mark + dice_.text({" ", "\n", "\r\n"}, 2);
        }
        const std::string own = R"({"hooks": [{"type": "command", "command": "squads status"}]})";
        const std::string list = join("[]", Words(dice_.below(3), own));
        const std::string hooks = object(1, member('"' + event + '"', list));
        return mark + gap() +
               object(2, member(dice_.one_in(5) ? R"("h\u006foks")" : R"("hooks")", hooks)) + gap();
    }

private:
    std::string gap() { return dice_.text(gaps_, longest_gap_); }

    std::string member(const std::string& key, const std::string& value) {
        return key + gap() + ":" + gap() + value;
    }

    std::string join(std::string_view brackets, const Words& items) {
        std::string text;
        for (const std::string& item : items) {
            text += (text.empty() ? "" : gap() + ",") + gap() + item;
        }
        return brackets[0] + text + gap() + brackets[1];
    }

    // `wanted` is usually one of its members.
    std::string object(int depth, const std::string& wanted = "") {
        Words members;
        for (size_t count = dice_.below(3); count > 0; --count) {
            members.push_back(member(fmt::format("\"k{}\"", count), value(depth)));
        }
        if (depth == 2 && dice_.one_in(2)) {
            members.push_back(member(R"("mcpServers")", object(0)));
        }
        if (!wanted.empty() && !dice_.one_in(3)) {
            members.insert(members.begin() + dice_.below(members.size() + 1), wanted);
        }
        return join("{}", members);
    }

    std::string value(int depth) {
        if (depth > 0 && dice_.one_in(2)) {
            return dice_.one_in(2) ? object(depth - 1, R"("hooks": {})")
                                   : join("[]", Words(dice_.below(3), value(depth - 1)));
        }
        const Words scalars{"1.50", "-1e3", "null", "true", R"("é\u00e9 \"}],")", R"("//x/*\\")"};
        return scalars[dice_.below(scalars.size())];
    }

    Dice dice_;
    Words gaps_;
    size_t longest_gap_ = 0;
};

TEST_F(Hooks, AnySettingsGainOnlyOurEntryAndGetTheirBytesBack) {
    const std::vector<std::array<std::string, 3>> kinds{
        {"claude", ".claude/settings.json", "SessionStart"},
        {"gemini", ".gemini/settings.json", "SessionStart"},
        {"cursor", ".cursor/hooks.json", "sessionStart"}};
    for (unsigned seed = 0; seed < 450; ++seed) {
        const auto& [assistant, name, event] = kinds[seed % kinds.size()];
        const bool comments = assistant == "gemini";
        const std::string original = SettingsWriter(seed, comments).file(event);
        SCOPED_TRACE(fmt::format("seed {}:\n{}", seed, original));
        write(home / name, original);

        ASSERT_EQ(squads({"install", assistant}).exit, 0);
        const std::string installed = read(home / name);
        size_t kept = 0;
        for (const char byte : installed) {
            kept += kept < original.size() && byte == original[kept] ? 1 : 0;
        }
        ASSERT_EQ(kept, original.size()) << "bytes may only be added:\n" << installed;

        const Json after = Json::parse(installed, nullptr, true, comments);
        const Json entry = after["hooks"][event].back();
        ASSERT_THAT(entry.dump(), HasSubstr("hook session-start"));
        Json expected = original.find('{') == std::string::npos
                            ? Json::object()
                            : Json::parse(original, nullptr, true, comments);
        expected["hooks"][event].push_back(entry);
        for (const char* ours : {"/hooks/UserPromptSubmit", "/hooks/BeforeAgent", "/statusLine",
                                 "/mcpServers/squads", "/version"}) {
            if (const Json::json_pointer pointer(ours); after.contains(pointer)) {
                expected[pointer] = after[pointer];
            }
        }
        ASSERT_EQ(after, expected);

        ASSERT_EQ(squads({"install", assistant}).exit, 0);
        ASSERT_EQ(read(home / name), installed);
        ASSERT_EQ(squads({"uninstall", assistant}).exit, 0);
        ASSERT_EQ(read(home / name), original) << installed;
        ASSERT_TRUE(has(home / name));
    }
}

}  // namespace squads::testing
