#include "team.hpp"

namespace squads::testing {
namespace {

const std::string two_tasks = R"({"tasks": [
  {"id": "api", "title": "Build the API", "description": "In api.txt", "agent": "backend"},
  {"id": "docs", "title": "Document it", "agent": "docs", "depends": ["api"]}]})";

class Swarm : public TeamTest {
protected:
    Swarm() {
        script("api", "echo api > api.txt");
        script("docs", "cp api.txt docs.txt");
    }

    // The planner's answers, one for each start.
    void answers(const Words& texts) const {
        for (size_t index = 0; index < texts.size(); ++index) {
            write(home / fmt::format("answer.{}", index + 1), texts[index]);
        }
        script("planning", "cat \"$HOME/answer.$TRY\"; exit");
    }

    Result preview(const std::string& file, const std::string& text) {
        write(root / file, text);
        return squads({"swarm", "--tasks", root / file, "--dry-run", "--json"});
    }

    bool ends(const std::string& status) {
        return eventually([&] { return data({"status"})["status"] == status; });
    }
};

TEST_F(Swarm, APlannedGoalIsCarriedOutInWorktrees) {
    answers({"I looked around.\n\n```json\n" + two_tasks + "\n```\nThat is all."});
    const std::string before = checkout();
    const Json run = json({"swarm", "An API", "--yes"});
    ASSERT_EQ(run["status"], "completed") << run.dump(2);
    EXPECT_EQ(run["budgetUsd"], 10);
    EXPECT_THAT(seen("planning.1"), AllOf(HasSubstr("An API"), HasSubstr("- backend: ")));
    EXPECT_THAT(seen("docs.1"), AllOf(HasSubstr("result of api by backend"), HasSubstr("An API")));
    EXPECT_EQ(task_of(run, "docs")["owner"], "docs-1");
    EXPECT_EQ(on_branch(run, "docs.txt"), "api");
    EXPECT_EQ(checkout(), before);
}

TEST_F(Swarm, ABadPlanGoesBackWithTheCause) {
    answers({R"({"tasks": [{"id": "a", "title": "A", "depends": ["a"]}]})",
             R"({"tasks": [{"id": "a", "title": "A", "agent": "wizard"}]})", two_tasks});
    EXPECT_EQ(json({"swarm", "An API", "--yes"})["status"], "completed");
    EXPECT_THAT(seen("planning.2"), HasSubstr("cycle: a -> a"));
    EXPECT_THAT(seen("planning.3"), HasSubstr("no specialist 'wizard'"));
}

TEST_F(Swarm, APlannerThatNeverPlansFailsTheRun) {
    script("planning", "echo I would rather not");
    const Result result = squads({"swarm", "An API", "--yes"});
    EXPECT_EQ(result.exit, 1);
    EXPECT_THAT(result.out, HasSubstr("holds no plan"));
    EXPECT_EQ(tries("planning"), 3);
}

TEST_F(Swarm, WithoutATerminalItStopsAtThePlanUntilThatIsApproved) {
    answers({two_tasks});
    const Result result = squads({"swarm", "An API", "--budget", "3"});
    EXPECT_EQ(result.exit, 1);
    EXPECT_THAT(result.out, AllOf(HasSubstr("Build the API"), HasSubstr("spent $3.00 in all"),
                                  HasSubstr("squads approve")));
    EXPECT_EQ(tries("api"), 0);
    EXPECT_EQ(squads({"approve"}).exit, 0);
    EXPECT_TRUE(ends("completed"));
    EXPECT_EQ(tries("planning"), 1);
    EXPECT_EQ(tries("docs"), 1);
}

TEST_F(Swarm, FeedbackOnAPlanGoesToThePlannerAndIsAskedAboutAgain) {
    answers({two_tasks, R"([{"id": "api", "title": "Only the API"}])"});
    json({"swarm", "An API", "--detach"});
    ASSERT_TRUE(becomes("planning", "paused"));
    ok({"plan", "reject", "planning", "No docs"});
    ASSERT_TRUE(starts("planning", 2) && becomes("planning", "paused"));
    EXPECT_THAT(seen("planning.2"), HasSubstr("No docs"));
    EXPECT_THAT(ok({"status"}), HasSubstr("Only the API"));
    ok({"plan", "approve"});
    EXPECT_TRUE(ends("completed"));
    EXPECT_EQ(tries("docs"), 0);
}

TEST_F(Swarm, AGivenPlanWaitsForApprovalToo) {
    write(root / "plan.json", two_tasks);
    EXPECT_EQ(json({"swarm", "--tasks", root / "plan.json"})["status"], "interrupted");
    EXPECT_EQ(tries("api"), 0);
    ok({"plan", "approve"});
    ASSERT_TRUE(ends("completed"));
    EXPECT_EQ(on_branch(data({"id"}), "docs.txt"), "api");
    EXPECT_EQ(tries("planning"), 0);
}

TEST_F(Swarm, AReviewerSendsWorkBackAndTheResultIsLanded) {
    write(root / "plan.yaml", R"(goal: An API
tasks:
  - {id: api, title: Build it, agent: backend}
  - {id: review, title: Test it, agent: qa, depends: api}
)");
    script("api", "echo $TRY > api.txt");
    script("review", R"(if [ $TRY = 1 ]; then echo 'It is wrong.
{"verdict": "rework", "steps": ["api"]}'; else echo '{"verdict": "pass"}'; fi; exit)");
    const Json run = json({"swarm", "--tasks", root / "plan.yaml", "-y", "--land"});
    EXPECT_EQ(run["status"], "completed") << run.dump(2);
    EXPECT_THAT(seen("api.2"), HasSubstr("It is wrong."));
    EXPECT_EQ(read("api.txt"), "2\n");
}

TEST_F(Swarm, ASpecialistIsHiredForEachTaskUpToTheConcurrency) {
    write(root / "plan.json", R"([{"id": "a", "title": "A"}, {"id": "b", "title": "B"},
                                  {"id": "c", "title": "C"}])");
    script("a", "await b.folder");
    script("b", "await a.folder");
    const Json run =
        json({"swarm", "--tasks", root / "plan.json", "-y", "-p", "2", "--backend", "rival"});
    EXPECT_EQ(run["status"], "completed");
    EXPECT_EQ(data({"status"})["teammates"].size(), 2);
    EXPECT_EQ(teammate("fullstack-2")["backend"], "rival");
}

TEST_F(Swarm, TheCheckJudgesEachTaskUnlessItIsTurnedOff) {
    check("test ! -e api.txt");
    write(root / "plan.json", two_tasks);
    const Json run = json({"swarm", "--tasks", root / "plan.json", "-y"});
    EXPECT_EQ(task_of(run, "api")["errorCode"], "check");
    EXPECT_EQ(tries("docs"), 0);
    EXPECT_EQ(json({"swarm", "--tasks", root / "plan.json", "-y", "--no-check"})["status"],
              "completed");
}

TEST_F(Swarm, ABadFileIsRefusedWithItsLine) {
    for (const auto& [text, cause] :
         {std::pair{"- {id: a, title: A}\n- {id: b, title: B, depends: [c]}",
                    ":2: task 'b': unknown dependency 'c'"},
          {"- {id: a, title: A, depends: b}\n- {id: b, title: B, depends: a}", "cycle"},
          {"- {id: a, title: A}\n- {id: a, title: B}", ":2: task 'a': duplicate"},
          {"- {id: a, title: A, depend: [b]}", "Did you mean 'depends'"},
          {"- {id: a, title: A, agent: wizard}", "no specialist 'wizard'"},
          {"- {id: ../a, title: A}", "cannot be a file's name"},
          {"- {id: lead, title: A}", "meaning of its own"},
          {"- {id: a}", "neither a title"},
          {"- {title: A}", "'id' is missing"},
          {"- just text", "must be a map"},
          {"tasks: []", "no tasks"}}) {
        write(root / "plan.yaml", text);
        expect_refusal({"swarm", "--tasks", root / "plan.yaml", "-y"}, cause);
    }
    expect_refusal({"swarm", "A goal", "--backend", " "}, "needs a name");
    expect_refusal({"swarm"}, "needs a goal");
    expect_refusal({"swarm", "--tasks", "absent.json"}, "no file");
    expect_refusal({"swarm", "A goal", "--backend", "nothing"}, "no backend");
    EXPECT_THAT(data({"list"})["teams"], IsEmpty());
}

TEST_F(Swarm, APlanIsFoundInAnyUsualDress) {
    const std::string draft =
        "```json\n{\"tasks\": [{\"id\": \"old\", \"title\": \"Old\"}]}\n```\n";
    for (const std::string& text :
         {two_tasks, "Use {braces} and [links](x). Here: " + two_tasks + " Good luck :}",
          fmt::format("{}Better:\n  ```\n{}\n  ```\n```sh\nmake\n```", draft, two_tasks),
          "```json\n" + two_tasks, "<plan>{\"plan\": " + two_tasks + "}</plan>",
          std::string("- {id: api, title: A}\n- {id: docs, title: B, after: api}\n"),
          std::string("~~~\n{tasks: [\n  // The first\n  {id: 'api', title: 'A',},\n"
                      "  {ID: 'docs', title: 'B', depends_on: ['api']},]}\n~~~"),
          std::string("My plan:\ntasks:\n- id: api\n  description: |\n    ```\n    x\n    ```\n"
                      "- id: docs\n  title: B\n  dependsOn: [api]\nThat is it: done: yes.")}) {
        const Result result = preview("plan.md", text);
        ASSERT_EQ(result.exit, 0) << text << result.out;
        EXPECT_EQ(result.json()["tasks"][1]["depends"], Json({"api"})) << text;
    }
}

TEST_F(Swarm, AnyDescriptionSurvivesAndDamageIsRefusedCleanly) {
    for_seeds(40, [&](Dice& dice) {
        const std::string description = "A" + dice.text(awkward_pieces(), 30) + "\n```\nZ";
        const std::string plan =
            to_text({{"tasks", Json::array({{{"id", "a"}, {"description", description}}})}},
                    dice.one_in(2) ? 2 : -1);
        const Result read = preview("plan.txt", dice.one_in(2) ? "So:\n```json\n" + plan + "\n```"
                                                               : "So " + plan + " it is.");
        ASSERT_EQ(read.exit, 0) << read.out;
        EXPECT_EQ(read.json()["tasks"][0]["description"], description);
        const Result broken = preview("plan.txt", damaged(dice, two_tasks, awkward_pieces()));
        EXPECT_TRUE(broken.exit == 0 || broken.exit == 2) << broken.out;
    });
}

}  // namespace
}  // namespace squads::testing
