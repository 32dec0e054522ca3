// The whole way, with the real Claude Code.
#include "remote_project.hpp"

namespace squads::testing {
namespace {

constexpr const char* greeting_plan = R"(# Greet the visitor

## Prerequisites

None.

## Story Goal

The project greets.

## Context

1. `two.txt`

## Implementation tasks

### 1. Write the greeting

Create file: `hello.txt`

### 2. Write the farewell

Create file: `bye.txt`

## Verification Steps

1. Run the check.

## Done Criteria

- [ ] Both files exist.
)";

class Journey : public RemoteProject {
protected:
    // The check prints its environment, and what a failing one prints goes to the model.
    Journey() {
        write(home / ".squad/config.yaml", "backend: claude\n");
        check("env; ! grep -qs wrong hello.txt");
        git("push -q origin main");
        git("remote set-url origin " + forge.serve_git(bare));
        jira.connect(*this);
        forge.take_pull_requests(*this);
        jira.add({.title = "Greet the visitor",
                  .description = "Nobody is GREETED",
                  .labels = {"ready-to-fix"},
                  .comments = {"Say farewell too"},
                  .files = {{"../../x", "A log"}}});
    }

    Json succeed(Words arguments) {
        arguments.emplace_back("--json");
        const Result result = squads(arguments);
        EXPECT_EQ(result.exit, 0) << result.out << result.err;
        EXPECT_THAT(result.out + result.err, Not(HasSubstr("planted-")));
        return result.json();
    }

    static ModelReply writing(const char* file, const char* content) {
        return run_command(fmt::format("echo {} > {}", content, file));
    }

    // The journal and the logs are among the files. Git's objects and exported events are packed.
    void expect_no_token_anywhere(const ModelServer& model) {
        for (const std::string& token : {jira.token(), forge.token()}) {
            EXPECT_EQ(
                shell(fmt::format(
                          "grep -rlaF {0} ..; find .. -name '*.gz' -exec zgrep -laF {0} {{}} +; "
                          "git cat-file --batch-all-objects --batch | grep -aF {0}",
                          token))
                    .out,
                "");
            for (const ModelRequest& request : model.requests()) {
                EXPECT_THAT(request.system + request.said, Not(HasSubstr(token)));
            }
            for (const TrackerServer* server : {&jira, &forge}) {
                for (const SeenRequest& request : server->requests()) {
                    EXPECT_THAT(request.body, Not(HasSubstr(token)));
                }
            }
        }
        EXPECT_THAT(shell("grep -rlaF 'Greet the visitor' \"$HOME\"").out, HasSubstr("journal"));
    }

    TrackerServer jira{Service::JiraCloud};
};

TEST_F(Journey, AJiraTicketBecomesAStoryAPlanCheckedCommitsAPullRequestAndAComment) {
    const ModelServer model(*this, [](const ModelRequest& request) {
        if (request.is_from("task-1")) {
            return std::array{writing("hello.txt", "wrong"), say("Done"),
                              writing("hello.txt", "hello"), say("Mended")}
                .at(request.turn);
        }
        if (request.is_from("task-2")) {
            return request.turn == 0 ? writing("bye.txt", "bye") : say("Both are there, @everyone");
        }
        return say(request.is_from("scout") ? "- `two.txt`" : greeting_plan);
    });

    succeed({"tracker", "import", "eng-1", "--feature", "manners"});
    EXPECT_THAT(read(".squad/stories/manners/ENG-1/intake.md"),
                AllOf(HasSubstr("Nobody is GREETED"), HasSubstr("Say farewell too")));
    EXPECT_EQ(read(".squad/stories/manners/ENG-1/attachments/x"), "A log");
    succeed({"new-plan", "ENG-1"});
    EXPECT_TRUE(model.requests().back().mentions("GREETED"));
    const Json run = succeed({"run", ".squad/plans/manners/01-story-eng-1.md"});
    EXPECT_EQ(task_of(run, "task-1")["reworks"], 1);
    EXPECT_TRUE(std::ranges::any_of(
        model.requests(), [](const ModelRequest& request) { return request.mentions("PATH="); }));
    const Json landed = succeed({"land", "last", "--pr"});
    EXPECT_EQ(succeed({"land", "last", "--pr"})["commented"], false);

    EXPECT_EQ(remote("diff --name-only main " + branch_of(run)), "bye.txt\nhello.txt");
    EXPECT_EQ(remote(fmt::format("show {}:hello.txt", branch_of(run))), "hello");
    ASSERT_EQ(forge.pulls().size(), 1);
    EXPECT_EQ(forge.pulls()[0].title, "ENG-1: Greet the visitor");
    EXPECT_THAT(forge.pulls()[0].body,
                AllOf(HasSubstr(jira.url() + "/browse/ENG-1"), HasSubstr("`./check.sh` passed"),
                      HasSubstr("```text\nBoth are there, @everyone\n```")));
    EXPECT_THAT(jira.tickets()[0].comments,
                ElementsAre("Say farewell too", HasSubstr(text_of(landed["pullRequest"]["url"]))));
    expect_no_token_anywhere(model);
}

TEST_F(Journey, SolveIssuesStopsAtItsBudgetAndSolvesWithMore) {
    const ModelServer model(*this, [](const ModelRequest& request) {
        return request.turn < 3 ? writing("hello.txt", "hello") : say("Greeted");
    });
    const std::string too_little =
        std::to_string(to_usd(ModelServer::price("claude-sonnet") * 3 / 2));
    EXPECT_EQ(squads({"solve-issues", "-e", "--budget", too_little}).exit, 1);
    EXPECT_LE(model.requests().size(), 3);
    EXPECT_THAT(forge.pulls(), IsEmpty());

    EXPECT_THAT(each(succeed({"solve-issues", "-e", "-i", "ENG-1"})["issues"], "status"),
                ElementsAre("solved"));
    EXPECT_EQ(remote("show solve/issue-ENG-1:hello.txt"), "hello");
    expect_no_token_anywhere(model);
}

}  // namespace
}  // namespace squads::testing
