// The page, in Chromium. Each test sets a project up, and a script in browser/ is its user.
#include "shop.hpp"

namespace squads::testing {
namespace {

ModelReply reading(const char* path, int delay_ms = 0) {
    ModelReply reply = use("Read", {{"file_path", path}});
    reply.delay_ms = delay_ms;
    return reply;
}

ModelReply saying(std::string text, ModelReply reply) {
    reply.text = std::move(text);
    return reply;
}

ModelReply planning(const ModelRequest& request) {
    if (request.is_from("scout")) {
        return say("- `src/checkout.js`");
    }
    return request.turn == 0 ? saying("I will start with the checkout.", reading("src/checkout.js"))
                             : say(invoice_plan);
}

TEST_F(Shop, ATicketIsImportedPlannedRunSteeredApprovedAndLanded) {
    json({"config", "set", "sandbox.shell", "false", "--user"});
    const ModelServer model(*this, [](const ModelRequest& request) {
        if (request.is_from("task-2")) {
            return say("There is nothing to add.");
        }
        if (!request.is_from("task-1")) {
            return planning(request);
        }
        if (!request.mentions("Allow 45 days")) {
            return reading("src/checkout.js", 200);
        }
        return request.mentions("WRITTEN")
                   ? say("Invoices are due in **45 days**.")
                   : run_command("sh -c 'echo due=45 > src/invoice.js; echo WRIT\"\"TEN'");
    });
    browse("journey");
    EXPECT_EQ(git("show HEAD:src/invoice.js"), "due=45");
    EXPECT_THAT(read(".squad/stories/checkout/ENG-1/intake.md"), HasSubstr("Business customers"));
}

// An agent of the `release` recipe.
ModelReply releasing(const ModelRequest& request, const fs::path& home) {
    if (request.is_from("api") && request.turn < 2) {
        return request.turn == 0
                   ? saying("The checkout only knows cards, so I will add a choice of method.",
                            reading("src/checkout.js"))
                   : use("Edit",
                         {{"file_path", "src/checkout.js"},
                          {"old_string", "  return chargeCard(order);"},
                          {"new_string",
                           "  if (order.method === 'invoice') {\n    return sendInvoice(order, { "
                           "days: 30 });\n  }\n  return chargeCard(order);"}});
    }
    if (request.is_from("tests") && request.turn == 0 && is_file(home / "hold")) {
        return saying("Running the whole suite.", run_command("sleep 100"));
    }
    return say(
        "Orders can now be paid by invoice.\n\n- `pay()` looks at `order.method`\n- Cards work as "
        "before");
}

TEST_F(Shop, EveryPageIsAccessibleInBothThemesAndInANarrowWindow) {
    add_stories();
    add_squads();
    add_history();
    commit();
    const ModelServer model(*this, [&](const ModelRequest& request) {
        return request.is_from("scout") || request.is_from("draft") ? planning(request)
                                                                    : releasing(request, home);
    });
    json({"tracker", "import", "ENG-1", "--feature", "checkout"});
    const std::string planned = json({"new-plan", "ENG-1"})["id"];
    write(".squad/recipes/release.yaml", R"yaml(name: release
description: Design, build, test and ship a feature
agents:
  - {name: api, prompt: "{{task}}", permissions: edit}
  - {name: mails, run: sleep 0.4}
  - {name: docs, run: sleep 0.2, dependsOn: [api]}
  - name: tests
    prompt: Test it
    dependsOn: [api, mails]
    permissions: edit
    allowedTools: ["Bash(sleep *)"]
  - {name: staging, run: "true", dependsOn: [docs], approval: true}
  - {name: ship, run: "true", dependsOn: [tests, staging]}
)yaml");
    recipe({{{"name", "migrate"}, {"run", "echo 'no such table: coupons' >&2; false"}}});
    json({"run", "r.json", "Move coupons to their own table"});
    json({"run", "engineering/lead", "Find what slows the checkout", "--model", "haiku"});
    for (const char* name : {"ada", "lin"}) {
        write(home / "agents" / name, "[ $SQUADS_TASK_ID = 1 ] || await never\n");
        json({"team", "spawn", name, "--backend", "worker"});
    }
    const std::string team =
        json({"team", "task", "add", "Index products by size and colour"})["id"];
    json({"team", "task", "add", "Add the filter panel", "--after", "1"});
    json({"team", "task", "add", "Keep the filters in the address", "--after", "2"});
    json({"team", "task", "add", "Drop the old search endpoint", "--paused"});
    write(home / "hold", "");
    const std::string live = json({"run", "release", "Let business customers pay by invoice",
                                   "--budget", "5", "--worktree", "--detach"})["id"];
    EXPECT_TRUE(eventually([&] { return events().find("sleep 100") != std::string::npos; }));

    browse("tour", {live, team, planned, environment("SQUADS_TEST_ALL")});
    json({"cancel", live});
    json({"cancel", team});
}

TEST_F(Shop, StoriesAndPlansAreEditedAndNothingInThemRuns) {
    add_stories();
    browse("documents");
}

TEST_F(Shop, SettingsSecretsSquadsAndTeamsAreChanged) {
    add_squads();
    commit();
    install("claude", R"(cat "$SEEN/claude-says")");
    write(home / "agents/ada", "true\n");
    browse("settings", {home});
}

TEST_F(Shop, AUsageLimitCountsDownAndACancelLeavesAPartialPlan) {
    add_stories();
    const ModelServer model(*this, [](const ModelRequest&) {
        ModelReply reply = http_error(429, "rate_limit_error");
        reply.headers["retry-after"] = "40";
        return reply;
    });
    browse("limit");
}

TEST_F(ScratchTest, AnEmptyProjectsConsoleSaysWhatToDoAndOutlastsItsServer) {
    const Result result = Console(*this).browse("empty", {program, home});
    EXPECT_EQ(result.exit, 0) << result.out << result.err;
}

}  // namespace
}  // namespace squads::testing
