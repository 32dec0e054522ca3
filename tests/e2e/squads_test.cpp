// Squads, agents and goals, on a project as squads-cli's users have it.
#include "support/fixture.hpp"

namespace squads::testing {

class Squads : public ScratchTest {
protected:
    void add_website() {
        write(".agents/squads/website/SQUAD.md",
              "# Squad: Website\r\n\r\n---\r\nmission: Sell it: clearly\r\nrepo: "
              "acme/site\r\npaths: [apps/web]\r\n"
              "providers:\r\n  default: anthropic\r\ncontext:\r\n  model: {default: sonnet, cheap: "
              "haiku, expensive: opus}\r\n---\r\n\r\n"
              "## Agents\r\n| Agent | Role | Status |\r\n|---|---|---|\r\n| `web-lead` | Decides | "
              "active |\r\n| critic | Judges | active |\r\n| old | Gone | paused |\r\n\r\n"
              "## Goals\r\n- [ ] Launch the site\r\n* [X] Pick a host\r\n");
        for (const std::string agent : {"web-lead", "critic", "writer", "old"}) {
            write(".agents/squads/website/" + agent + ".md",
                  "# An agent\n\n## Purpose\nPURPOSE OF " + agent + "\n");
        }
    }

    Words tasks_of(Words arguments, const char* key = "task") {
        arguments.insert(arguments.begin(), {"run", "--dry-run"});
        const Json preview = json(arguments);
        EXPECT_FALSE(preview.contains("error")) << preview;
        Words tasks;
        for (const Json& task : preview.at("tasks")) {
            tasks.push_back(text_of(task[key]));
        }
        return tasks;
    }
};

TEST_F(Squads, InitNeedsNoGitOrAssistantRecordsTheCheckAndIsSafeToRepeat) {
    write("go.mod", "");
    write(".squad/config.yaml", "tracker: {type: jira}");
    EXPECT_THAT(squads({"init", "--dry-run"}).out,
                HasSubstr("Would create .agents/squads/engineering/SQUAD.md"));
    EXPECT_FALSE(has(".agents"));

    variables["PATH"] = root / "bin/nothing";
    EXPECT_EQ(squads({"init"}).exit, 0);
    EXPECT_EQ(read(".squad/config.yaml"), "tracker: {type: jira}\ncheck: \"go test ./...\"\n");
    EXPECT_EQ(json({"run", "engineering", "--echo"})["results"].size(), 3);
    EXPECT_EQ(json({"validate", "engineering"})["warnings"], Json::array());
    EXPECT_EQ(squads({"dash"}).exit, 0);

    fs::remove(project / ".agents/squads/engineering/builder.md");
    EXPECT_THAT(squads({"init", "-t", "minimal"}).out, HasSubstr("is set up already"));
    EXPECT_FALSE(has(".agents/squads/engineering/builder.md"));
}

TEST_F(Squads, InitInAWorktreeMakesNoSecondProject) {
    shell("git init -q && git commit -q --allow-empty -m first && git worktree add -q ../tree");
    squads({"init", "-t", "minimal"});
    directory = root / "tree";
    EXPECT_THAT(json({"init"})["created"], IsEmpty());
    EXPECT_EQ(json({"status"})["squads"][0]["agentCount"], 1);
}

TEST_F(Squads, OneUnreadableSquadIsNamedAndTheRestWork) {
    add_website();
    write(".agents/squads/torn/SQUAD.md", "---\nbudget: {daily: plenty}\n---\n");
    write(".agents/squads/_template/SQUAD.md", "");
    write(".agents/memory/website/web-lead/state.md", "Updated: 2026-01-01\n");

    const Result result = squads({"status", "--json"});

    EXPECT_EQ(result.exit, 0);
    EXPECT_THAT(result.err, HasSubstr("torn/SQUAD.md:2"));
    ASSERT_EQ(result.json()["squads"].size(), 1);
    const Json squad = result.json()["squads"][0];
    EXPECT_EQ(squad["mission"], "Sell it: clearly");
    EXPECT_EQ(squad["backend"], "claude");
    EXPECT_EQ(squad["agentCount"], 4);
    EXPECT_EQ(squad["memoryEntries"], 1);
    EXPECT_EQ(squads({"run", "torn", "--echo"}).exit, 2);
}

TEST_F(Squads, RunChoosesItsAgentsAndRoutesTheirModels) {
    add_website();
    EXPECT_THAT(tasks_of({"website"}), ElementsAre("web-lead"));
    EXPECT_THAT(tasks_of({"website", "-p"}), ElementsAre("web-lead", "critic", "writer"));
    EXPECT_THAT(tasks_of({"website", "-p"}, "model"), ElementsAre("opus", "haiku", "sonnet"));
    for (const Words& line : std::vector<Words>{
             {"website/critic"}, {"website", "-a", "critic"}, {"website", "critic"}, {"critic"}}) {
        EXPECT_THAT(tasks_of(line), ElementsAre("critic"));
    }
    EXPECT_THAT(tasks_of({"website", "--lead"}, "prompt")[0],
                HasSubstr("- writer: PURPOSE OF writer"));
    EXPECT_THAT(squads({"run", "website/critik"}).err, HasSubstr("Did you mean 'critic'?"));
    EXPECT_EQ(squads({"run", "website/../website/critic", "--echo"}).exit, 2);

    write(".agents/squads/website/SQUAD.md",
          "## Pipeline\n`writer` drafts → `critic` judges → `writer`\n");
    const Json run = json({"run", "website", "a {{task}}", "--echo"});
    EXPECT_EQ(task_of(run, "writer.2")["agent"], "writer");
    EXPECT_THAT(read(task_of(run, "writer.2")["artifactPath"]),
                AllOf(HasSubstr("PURPOSE OF critic"), HasSubstr("<task>\na {{task}}\n")));

    for (const std::string pipeline :
         {"`writer` → `critic` →\n`old`", "`writer`\n→ `critic`\n→ `old`",
          "- `writer` → `critic`\n- `critic` → `old`",
          "1. `writer` drafts\n2. critic\n3. **old**: ends"}) {
        write(".agents/squads/website/SQUAD.md", "## Pipeline\n" + pipeline);
        EXPECT_THAT(tasks_of({"website"}), ElementsAre("writer", "critic", "old")) << pipeline;
    }

    write(".agents/squads/website/SQUAD.md", "## Pipeline\n`writer` → `editor`\n");
    EXPECT_THAT(squads({"validate", "website"}).err, HasSubstr("SQUAD.md:2: in the pipeline"));
}

TEST_F(Squads, ANameThatIsBothASquadAndARecipeNeedsItsKind) {
    write(".agents/squads/release/SQUAD.md", "");
    write(".agents/squads/release/feature.md", "");
    EXPECT_THAT(squads({"run", "release", "x"}).err, HasSubstr("squad:release"));
    EXPECT_THAT(tasks_of({"squad:release"}), ElementsAre("feature"));
    EXPECT_EQ(tasks_of({"feature", "x"}).size(), 5);
}

TEST_F(Squads, AProjectsAgentOverridesTheUsersWhichOverridesTheBuiltIn) {
    const Json built_in = json({"list", "-a"})["agents"];
    ASSERT_EQ(built_in.size(), 11);
    for (const Json& agent : built_in) {
        EXPECT_EQ(json({"validate", agent["name"]})["warnings"], Json::array());
    }
    write(
        home / ".pi/squad/agents/qa.json",
        R"({"name": "qa", "role": "QA", "model": "anthropic/claude-opus-4-20250514", "tools": null, "prompt": "THE USER'S"})");
    EXPECT_THAT(tasks_of({"qa"}, "prompt")[0], HasSubstr("THE USER'S"));
    EXPECT_THAT(tasks_of({"qa"}, "model"), ElementsAre("opus"));

    write(".claude/agents/README.md", "No agent.");
    write(".claude/agents/team/tester.md",
          "---\nname: qa\ndescription: Use when: tests fail\ntools: Read, Grep\nmodel: "
          "inherit\n---\nTHE PROJECT'S");
    EXPECT_THAT(tasks_of({"qa"}, "prompt")[0], HasSubstr("THE PROJECT'S"));
    EXPECT_THAT(tasks_of({"qa"}, "permissions"), ElementsAre("read"));
    EXPECT_EQ(json({"list", "-a"})["agents"].size(), 11);
}

TEST_F(Squads, DetectSquadGoesByPathsFolderNamesAndRepo) {
    add_website();
    write(".agents/squads/docs/SQUAD.md", "");
    for (const auto& [folder, squad] : {std::pair{"apps/web/docs", "website"},
                                        {"apps/webhooks", ""},
                                        {"lib/docs/deep", "docs"},
                                        {".agents/memory/docs/a", "docs"},
                                        {"../site", "website"}}) {
        make_folders(directory = project / folder);
        const Result result = squads({"detect-squad"});
        EXPECT_EQ(result.exit, 0);
        EXPECT_EQ(result.out, squad) << folder;
    }
}

TEST_F(Squads, GoalCommandsChangeOnlyTheirOwnSpan) {
    add_website();
    const std::string path = ".agents/squads/website/SQUAD.md";
    const std::string before = read(path);
    write(".agents/memory/website/goals.md",
          "## Active\n1. **Faster** — metric: ms | target: 4 | status: in-progress\n");

    EXPECT_EQ(json({"goal", "set", "website", "Cut costs", "-m", "usd", "pct", "-m",
                    "n"})["goal"]["index"],
              3);
    squads({"goal", "progress", "website", "1", "-5% (so far)"});
    squads({"goal", "complete", "website", "4"});

    EXPECT_EQ(read(path), replace_all(before, "the site", "the site (progress: -5% (so far))") +
                              "* [ ] Cut costs [metrics: usd, pct, n]\r\n");
    EXPECT_THAT(read(".agents/memory/website/goals.md"),
                HasSubstr("target: 4 | status: achieved\n"));
    EXPECT_EQ(json({"goal", "list"})["goals"].size(), 2);
    EXPECT_EQ(json({"goal", "list", "-a", "website"})["goals"].size(), 4);
    const Result wrong = squads({"goal", "complete", "website", "9"});
    EXPECT_EQ(wrong.exit, 2);
    EXPECT_THAT(wrong.err, HasSubstr("[3] Cut costs"));
    EXPECT_THAT(squads({"goal", "sett"}).err, HasSubstr("Did you mean 'set'?"));
}

TEST_F(Squads, ViewsPutCommitsDownToSquadsByTrailerScopeOrPath) {
    add_website();
    write(
        ".agents/squads/docs/SQUAD.md",
        "## Goals\n| Priority | Goal | Progress |\n|---|---|---|\n| P2 | Ship the guide | 50% |\n");
    write("apps/web/a", "");
    shell(
        "git init -q && git add apps && git commit -qm 'by path' && git commit -q --allow-empty -m "
        "'fix(docs/writer): by scope' &&"
        "git commit -q --allow-empty -m 'about webs and docs'");
    const auto commits = [&] {
        const Json dash = json({"dash"});
        std::map<std::string, int> counts{{"all", dash["git"]["commits"]}};
        for (const Json& squad : dash["squads"]) {
            counts[squad["name"]] = squad["commits"];
        }
        return fmt::format("{} {} {}", counts["all"], counts["docs"], counts["website"]);
    };
    EXPECT_EQ(commits(), "3 1 1");
    shell("git commit -q --allow-empty -m 'docs: by trailer' -m 'Squad: website'");
    EXPECT_EQ(commits(), "4 1 2");
    shell("git reset -q --hard HEAD~3");
    EXPECT_EQ(commits(), "1 0 1");

    EXPECT_THAT(squads({"dash"}).out, AllOf(HasSubstr("▁█"), HasSubstr("━━━━━┄┄┄┄┄ 50%")));
    const Json summary = json({"dash", "--ceo"});
    ASSERT_EQ(summary["p0Goals"].size(), 1);
    EXPECT_EQ(summary["p0Goals"][0]["description"], "Launch the site");
    EXPECT_EQ(summary["blockers"][0]["squad"], "docs");
    EXPECT_EQ(json({"results", "website", "-d", "30"})["squads"][0]["commits"], 1);
    EXPECT_EQ(json({"context"})["goals"]["active"], 2);
}

TEST_F(Squads, HistoryHasOurRunsAndSquadsClisLogs) {
    add_website();
    write(".agents/memory/website/critic/executions.md",
          "# website/critic - Execution Log\n\n---\n<!-- exec:exec_a_b "
          "-->\n**2026-02-03T09:15:00.120Z** | Status: failed\n- ID: `exec_a_b`\n"
          "- Duration: 91.5s\n- Error: it broke\n\n---\n**2026-01-01T00:00:00.000Z** | Status: "
          "running\n");
    const std::string id = json({"run", "website", "--echo"})["id"];

    const Json all = json({"exec"})["executions"];

    ASSERT_EQ(all.size(), 3);
    EXPECT_EQ(all[0]["id"], id + "/web-lead");
    EXPECT_EQ(all[2]["status"], "interrupted");
    EXPECT_EQ(json({"exec", "show", "exec_a"})["durationMs"], 91'500);
    EXPECT_EQ(json({"exec", "show", id})["squad"], "website");
    EXPECT_EQ(
        json({"exec", "list", "--status", "failed", "-a", "critic"})["executions"][0]["error"],
        "it broke");
    EXPECT_EQ(json({"exec", "stats"})["bySquad"]["website"]["total"], 3);
    EXPECT_EQ(json({"history", "-j"})["executions"].size(), 1);
    EXPECT_EQ(json({"history", "-d", "9999", "-s", "website"})["executions"].size(), 3);
}

TEST_F(Squads, ProgressKeepsWhatItDoesNotKnowAndNeverRewritesATornFile) {
    add_website();
    write(".agents/tasks.json", "{\n\t\"zebra\": 1,\n\t\"tasks\": []\n}");
    const std::string id = json({"progress", "start", "website", "Fixing CI"})["id"];
    EXPECT_THAT(squads({"progress"}).out, HasSubstr("Fixing CI"));
    EXPECT_EQ(json({"progress", "complete", id, "-f"})["status"], "failed");
    EXPECT_THAT(read(".agents/tasks.json"),
                ::testing::StartsWith("{\n\t\"zebra\": 1,\n\t\"tasks\": [\n\t\t{\n\t\t\t\"id\""));

    write(".agents/tasks.json", "{\"tasks\": [");
    EXPECT_THAT(squads({"progress", "start", "website", "more"}).err, HasSubstr("tasks.json:1"));
    EXPECT_EQ(read(".agents/tasks.json"), "{\"tasks\": [");
}

}  // namespace squads::testing
