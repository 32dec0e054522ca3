#include "samples.hpp"

namespace squads::testing {
namespace {

class Stories : public ShelfTest {
protected:
    Stories() {
        story("auth/login", "Log in");
        story("auth/login-page", "A page to log in on");
        story("shop/ENG-7", "Pay by invoice", "ENG-7");
        write(".squad/plans/auth/01-story-login-page.md", kit_plan("The page"));
        write(".squad/plans/shop/02-story-eng-7.md", kit_plan("Invoices"));
        write(".squad/plans/auth/00-overview.md",
              "# Mine\n\n| NN | File | Title | Tracker id | Depends on |\n|--|--|--|--|--|\n"
              "| 01 | [it](01-story-login-page.md) | My title | — | 07, by hand |\n\nMy notes\n");
    }
};

TEST_F(Stories, AnExistingFolderIsListedAndLeftAsItIs) {
    story("shop/15", "Split by an assistant", "15");
    write(".squad/plans/shop/03-story-backend-15.md", plan_body("Story 03 — Back (Story: 15)"));
    write(".squad/plans/shop/04-story-phase-15.md", plan_body("Of a story that is gone"));
    const std::string before = tree();

    EXPECT_EQ(listed("stories", "auth/login").at("status"), "unplanned");
    EXPECT_EQ(listed("stories", "shop/ENG-7").at("status"), "ready");
    EXPECT_EQ(listed("plans", "auth/01-story-login-page.md").at("story"), "auth/login-page");
    EXPECT_EQ(listed("plans", "shop/03-story-backend-15.md").at("story"), "shop/15");
    EXPECT_FALSE(listed("plans", "shop/04-story-phase-15.md").contains("story"));
    EXPECT_THAT(succeed({"list", "--feature", "auth"}),
                AllOf(HasSubstr("A page to log in on"), Not(HasSubstr("ENG-7")),
                      Not(HasSubstr("Recipes"))));
    EXPECT_THAT(succeed({"list", "--plans"}), HasSubstr("anthropic/claude-opus-4"));
    EXPECT_THAT(succeed({"list", "-r"}), Not(HasSubstr("ENG-7")));
    EXPECT_THAT(succeed({"status"}), HasSubstr("Stories: 4 (1 unplanned) · Plans: 4"));
    EXPECT_EQ(succeed({"show", "eng-7"}), kit_intake("Pay by invoice", "ENG-7"));
    EXPECT_EQ(succeed({"show", "plan:ENG-7"}), kit_plan("Invoices"));
    EXPECT_EQ(json({"show", "2"}).at("tasks").size(), 2);
    EXPECT_EQ(tree(), before);
    refused({"list", "--feature", "shoq"}, "Did you mean 'shop'");
}

TEST_F(Stories, StatusAndListLoadNoHttpLibrary) {
    write(".squad/config.yaml", "tracker: {type: github, workspace: acme, project: shop}\n");
    variables["LD_DEBUG"] = "files";
    for (const char* command : {"status", "list"}) {
        const std::string loaded = squads({command}).err;
        EXPECT_THAT(loaded, HasSubstr("stories.so"));
        for (const char* library : {"libcurl", "libssl", "libgnutls", "httplib", "trackers.so"}) {
            EXPECT_EQ(loaded.find(library), std::string::npos) << command << " loads " << library;
        }
    }
    variables.erase("LD_DEBUG");
}

TEST_F(Stories, ANewStoryGetsItsFoldersItsRowAndAnIgnoreFile) {
    write(".gitignore", "mine");

    succeed({"new-story", "Gift Cards", "--title", "Redeem ../a `card`"});

    EXPECT_EQ(listed("stories", "gift-cards/redeem-a-card").at("title"), "Redeem ../a `card`");
    EXPECT_TRUE(has(".squad/stories/gift-cards/redeem-a-card/attachments"));
    EXPECT_THAT(plan("00-index.md"), HasSubstr("(gift-cards/00-overview.md)"));
    EXPECT_EQ(read(".gitignore"), "mine");
    EXPECT_EQ(git("check-ignore .squad/.trash/x"), ".squad/.trash/x");
    refused({"new-story", "auth", "--title", "LOGIN"}, "auth/login exists");
    refused({"new-story", "..", "--title", "x"}, "no letter or digit");
    refused({"new-story", "auth"}, "--title");
}

TEST_F(Stories, FiftyAtOnceLoseNoRow) {
    std::vector<Child> children;
    children.reserve(50);
    for (int number = 0; number < 50; ++number) {
        children.push_back(start({"new-story", fmt::format("f{}", number), "--title", "T"}));
    }
    for (Child& child : children) {
        EXPECT_EQ(child.wait().exit, 0);
    }
    EXPECT_EQ(shell("grep -c 00-overview .squad/plans/00-index.md").out, "50\n");
}

TEST_F(Stories, LinkingChangesOneLineAndOneCell) {
    write(".squad/config.yaml", "tracker: {type: jira}\n");

    succeed({"tracker", "link", ".squad/stories/auth/login-page/intake.md", "eng-9"});

    EXPECT_EQ(
        read(".squad/stories/auth/login-page/intake.md"),
        replace_all(kit_intake("A page to log in on"), "*(goes into file names)*", "`ENG-9`"));
    EXPECT_THAT(plan("auth/00-overview.md"), HasSubstr("| My title | ENG-9 | 07, by hand |"));
    EXPECT_EQ(json({"show", "ENG-9"}).at("id"), "login-page");
    refused({"tracker", "link", "login", "9"}, "not the id of a ticket on jira");
}

TEST_F(Stories, AStoryWhoseNameLooksLikeATicketHasNone) {
    write(".squad/config.yaml", "tracker: {type: github, workspace: acme, project: shop}\n");
    succeed({"new-story", "e", "--title", "3"});
    succeed({"new-story", "e", "--id", "ENG-9", "--no-tracker"});

    EXPECT_EQ(json({"show", "e/3"}).at("ticket"), "");
    EXPECT_EQ(json({"show", "e/ENG-9"}).at("ticket"), "");
}

TEST_F(Stories, ANumberThatMayMeanTwoPlansRemovesNeither) {
    story("shop/1", "One", "1");
    write(".squad/plans/shop/03-story-1.md", kit_plan("One"));

    refused({"rm", "plan", "1"}, "or shop/03-story-1.md of the story shop/1");
    succeed({"rm", "plan", "01-story-login-page.md"});
}

TEST_F(Stories, RemovingAStoryTakesItsOwnPlanAndNoOther) {
    succeed({"rm", "story", "login"});
    EXPECT_THAT(plans_in("auth"), ElementsAre("01-story-login-page.md"));

    succeed({"rm", "story", "eng-7"});
    EXPECT_THAT(plans_in("shop"), IsEmpty());
    refused({"rm", "story", "page"}, "there is no story 'page'");
    refused({"rm", "plan", "../../../one.txt"}, "there is no plan");
}

TEST_F(Stories, WhatIsRemovedComesBackByteForByte) {
    squads({"doctor", "--fix", "--offline"});
    const std::string before = tree();
    for (const Words& removal : {Words{"rm", "story", "login-page"}, Words{"rm", "plan", "1"},
                                 Words{"rm", "feature", "shop"}}) {
        Words preview = removal;
        preview.emplace_back("--dry-run");
        succeed(preview);
        EXPECT_EQ(tree(), before);
        succeed(removal);
        EXPECT_EQ(json({"restore"}).at("trash").size(), 1);
        succeed({"restore", "last"});
        EXPECT_EQ(tree(), before) << removal[1];
    }
}

TEST_F(Stories, OnlyAConfirmedRemovalIsPermanentAndARestoreOverwritesNothing) {
    refused({"rm", "story", "login", "--permanent"}, "needs --yes");
    succeed({"rm", "story", "login"});
    story("auth/login", "Newer");
    refused({"restore", "login"}, "there is a newer");
    succeed({"restore", "login", "--force"});
    EXPECT_EQ(listed("stories", "auth/login").at("title"), "Log in");

    succeed({"rm", "story", "login", "--permanent", "-y"});
    EXPECT_EQ(shell("grep -rlx 'Log in' .squad").out, "");
    EXPECT_NE(shell("grep -rlx Newer .squad/.trash").out, "");
}

TEST_F(Stories, LinksAndForgedNotesLeadNowhere) {
    write(root / "outside/secret.md", "PRIVATE");
    fs::create_directory_symlink(root / "outside", project / ".squad/stories/linked");
    fs::remove(project / ".squad/stories/auth/login/intake.md");
    fs::create_symlink(root / "outside/secret.md", project / ".squad/stories/auth/login/intake.md");
    write(".squad/.trash/1/discarded.json", R"({"kind":"plan","paths":["plans/../../../x"]})");

    EXPECT_THAT(squads({"new-story", "linked", "--title", "x"}).err, HasSubstr("symbolic link"));
    refused({"new-plan", "login", "--copy"}, "symbolic link");
    refused({"restore", "last"}, "nothing says where");
    EXPECT_THAT(names_in(root / "outside"), ElementsAre("secret.md"));
}

TEST_F(Stories, ASaveNeedsTheRevisionThatWasRead) {
    for (const auto& [kind, name] : {std::pair<std::string, std::string>{"stories", "auth/login"},
                                     {"plans", "shop/02-story-eng-7.md"}}) {
        const Json first = call(kind + ".read", {{"target", name}});
        const Json change{
            {"target", name}, {"revision", first.at("revision")}, {"text", "# New\r\n"}};

        const Json saved = call(kind + ".save", change);

        EXPECT_EQ(read(text_of(first.at("path"))), "# New\r\n");
        EXPECT_EQ(call(kind + ".read", {{"target", name}}).at("revision"), saved.at("revision"));
        EXPECT_EQ(call(kind + ".save", change).at("error").at("code"), "conflict");
        EXPECT_TRUE(call(kind + ".read", {{"target", project / "one.txt"}}).contains("error"));
    }
}

TEST_F(Stories, TwoPlansAreCompared) {
    const Json diff = json({"plan", "diff", "1", "ENG-7"});
    EXPECT_EQ(diff.at("added"), 1);
    EXPECT_THAT(diff.at("lines"),
                Contains(Json{{"kind", "removed"}, {"text", "# Story 01 — The page"}}));
    EXPECT_THAT(succeed({"plan", "diff", "1", "1"}), HasSubstr("the same"));
    refused({"plan", "diff", "1"}, "no earlier version");
}

TEST_F(Stories, ValidateNamesTheLineOfAFalseCitation) {
    succeed({"validate", "1"});
    write("PLAN.md", plan_body("P", "`src/gone.c`"));
    const Result result = squads({"validate", "PLAN.md"});
    EXPECT_EQ(result.exit, 1);
    EXPECT_THAT(result.out, HasSubstr("PLAN.md:5: src/gone.c does not exist"));
}

TEST_F(Stories, DoctorMendsTheListingsAndIgnoresWhatAnOldBlockDoesNot) {
    write(".gitignore",
          "# Managed by squad-kit — do not edit this block\r\n.squad/secrets.yaml\r\n"
          "# End squad-kit block\r\nmine\r\n");
    EXPECT_THAT(squads({"doctor", "--offline"}).out,
                AllOf(HasSubstr("shop/00-overview.md"), HasSubstr("/.trash/")));

    squads({"doctor", "--fix", "--offline"});

    EXPECT_THAT(read(".squad/.gitignore"), AllOf(HasSubstr("/runs/\n"), Not(HasSubstr("secrets"))));
    EXPECT_THAT(plan("shop/00-overview.md"),
                HasSubstr("| 02 | `02-story-eng-7.md` | Invoices | ENG-7 |"));
}

class PlanRuns : public Stories {};

TEST_F(PlanRuns, TasksBecomeCheckedCommitsAndVerificationStepsAreNotRun) {
    check("test ! -e bad");
    script(
        "task-1",
        R"(mkdir -p new; echo "$SQUADS_TICKET" > new/a.txt; rm -f bad; [ $TRY = 2 ] || touch bad)");
    script("task-2", "cat new/a.txt >> two.txt");
    const std::string before = checkout();

    const Json run = json({"run", "ENG-7", "keep it short", "--on", "local"});

    ASSERT_EQ(run.value("status", ""), "completed") << run.dump(2);
    EXPECT_EQ(on_branch(run, "two.txt"), "two\nENG-7");
    EXPECT_EQ(task_of(run, "task-1").at("reworks"), 1);
    EXPECT_EQ(task_of(run, "task-2").at("receipt").at("result"), "passed");
    EXPECT_THAT(seen("task-2.1"),
                AllOf(HasSubstr("number 2 of that plan"), HasSubstr("keep it short"),
                      HasSubstr("touch verified"), HasSubstr("someone else wrote")));
    EXPECT_EQ(shell("find .. -name verified").out, "");
    EXPECT_EQ(checkout(), before);
    EXPECT_EQ(listed("stories", "shop/ENG-7").at("status"), "done");
    succeed({"rm", "story", "ENG-7"});
    const Json origin = call("stories.for_run", {{"run", run.at("id")}});
    EXPECT_EQ(origin.at("ticket"), "ENG-7");
    EXPECT_EQ(origin.at("title"), "Invoices");
    EXPECT_EQ(origin.at("story"), "shop/ENG-7");
}

TEST_F(PlanRuns, APlanIsFoundByPathNumberOrNameAndOnlyAFinishedOneRuns) {
    write("PLAN.md", "# Mine\n\n- [ ] One\n- [ ] Two\n- [ ] Three\n");
    EXPECT_EQ(json({"run", "PLAN.md", "-d"}).at("tasks").size(), 3);
    for (const char* name : {"1", "01-story-login-page", "auth/login-page", "plan:01",
                             ".squad/plans/auth/01-story-login-page.md"}) {
        const Json preview = json({"run", name, "-d"});
        EXPECT_EQ(preview.value("target", ""), "plan:auth/01-story-login-page.md") << preview;
        EXPECT_EQ(preview.at("tasks").at(1).at("workspace"), "worktree");
    }
    refused({"run", "login"}, "has no plan yet");
    write(".squad/plans/auth/03-story-login.partial.md", kit_plan("Half"));
    refused({"run", "login"}, "unfinished");
    write("NOTES.md", "# Notes\n");
    refused({"run", "NOTES.md"}, "has no task");
    write("PLAN.md", "## Tasks\n### 1. A\nDepends on: 2\n### 2. B\n");
    refused({"run", "PLAN.md"}, "PLAN.md:3: a task depends on '2'");
    refused({"validate", "PLAN.md"}, "PLAN.md:3: a task depends on '2'");
}

}  // namespace
}  // namespace squads::testing
