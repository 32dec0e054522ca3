// Runs the GitHub Action's steps as GitHub's runner would, from what action.yml says.
#include <squads/support/document.hpp>

#include "support/fixture.hpp"

namespace squads::testing {
namespace {

using Inputs = std::map<std::string, std::string>;

class Action : public ScratchTest {
protected:
    Action() {
        make_folders(root / "runner");
        variables["RUNNER_TEMP"] = root / "runner";
        variables["GITHUB_ACTION_PATH"] = folder_;
        for (const char* name : {"GITHUB_PATH", "GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY"}) {
            variables[name] = root / name;
        }
    }

    Child start_step(size_t position, Inputs inputs) {
        for (const auto& [name, input] : action_["inputs"].items()) {
            inputs.emplace(name, text_of(input.value("default", Json(""))));
        }
        const Json& step = action_["runs"]["steps"][position];
        for (const auto& [name, expression] : step["env"].items()) {
            const std::string text = expression;
            variables[name] = inputs.at(text.substr(11, text.size() - 14));  // ${{ inputs.NAME }}
        }
        return spawn({"bash", "-eo", "pipefail", "-c", step["run"]});
    }

    Result install(const Inputs& inputs) { return start_step(0, inputs).wait(); }

    Child start_run(const Inputs& inputs) {
        variables["PATH"].insert(0, BUILD_DIR "/bin:");
        return start_step(1, inputs);
    }

    std::string output(const std::string& name) const {
        const std::string all = "\n" + read(root / "GITHUB_OUTPUT");
        const size_t at = all.find("\n" + name + "=");
        return at == all.npos ? "" : std::string(first_line(all.substr(at + name.size() + 2)));
    }

    void leave_the_checkout() {
        make_folders(project / ".github/actions");
        fs::copy(folder_, project / ".github/actions/squads");
        variables["GITHUB_ACTION_PATH"] = project / ".github/actions/squads";
    }

    const fs::path folder_ = SOURCE_DIR "/.github/actions/squads";
    const Json action_ = Document::load(folder_ / "action.yml").root();
};

TEST_F(Action, NoScriptHasAnInputPastedIntoIt) {
    for (const Json& step : action_["runs"]["steps"]) {
        EXPECT_THAT(step.value("run", ""), Not(HasSubstr("${{")));
    }
    for (const char* name : {"recipe", "task", "parallel", "retry", "squad-version", "budget"}) {
        EXPECT_TRUE(action_["inputs"].contains(name)) << name;
    }
}

TEST_F(Action, RunsARecipeAndKeepsItsTaskAsText) {
    const std::string task = "--json \"; touch owned; $(touch owned) `touch owned`\n::warning::é";
    const Result result = start_run({{"recipe", "security-review"},
                                     {"task", task},
                                     {"backend", "echo"},
                                     {"budget", "1.5"},
                                     {"parallel", "2"},
                                     {"retry", "1"}})
                              .wait();
    ASSERT_EQ(result.exit, 0) << result.out << result.err;
    EXPECT_FALSE(has("owned"));
    EXPECT_TRUE(result.out.starts_with("::stop-commands::"));
    EXPECT_EQ(output("status"), "completed");
    EXPECT_EQ(std::stod(output("cost-usd")), 0);
    EXPECT_THAT(read(output("run-folder") + "/artifacts/auditor.md"), HasSubstr(task));
    EXPECT_EQ(json({"runs", "show", output("run-id")})["budgetUsd"], 1.5);
    EXPECT_THAT(read(root / "GITHUB_STEP_SUMMARY"), HasSubstr("completed"));
}

TEST_F(Action, AFailedRunFailsTheStepAndIsStillUploadedWithoutLinks) {
    write(home / "secret", "HIDDEN");
    recipe({{{"name", "a:b"},
             {"run", R"(ln -s ~/secret "$SQUADS_ARTIFACT_DIR/link"; echo "[$GITHUB_OUTPUT]")"}},
            {{"name", "c"}, {"dependsOn", {"a:b"}}, {"run", "exit 3"}}});
    const Result result = start_run({{"recipe", "r.json"}}).wait();
    EXPECT_EQ(result.exit, 1) << result.out << result.err;
    EXPECT_EQ(output("status"), "failed");
    EXPECT_THAT(names_in(output("run-folder") + "/artifacts"), ElementsAre("a_b.md"));
    EXPECT_EQ(read(output("run-folder") + "/artifacts/a_b.md"), "[]\n");
}

TEST_F(Action, SecretsInTheEnvironmentAreMaskedInTheUpload) {
    variables["ANTHROPIC_API_KEY"] = "dummy-HIDDEN-0123";
    variables["DEPLOY_PASSWORD"] = "a\"b.*HIDDEN\nsecond HIDDEN line";
    recipe(Json::array({{{"name", "a"}, {"run", "env"}}}));
    const Result result = start_run({{"recipe", "r.json"}}).wait();
    ASSERT_EQ(result.exit, 0) << result.out << result.err;
    EXPECT_THAT(read(output("run-folder") + "/artifacts/a.md"),
                HasSubstr("ANTHROPIC_API_KEY=***\n"));
    EXPECT_EQ(spawn({"grep", "-rl", "HIDDEN", output("run-folder")}).wait().out, "");
}

TEST_F(Action, CancellingTheJobCancelsTheRun) {
    recipe(Json::array({{{"name", "a"}, {"run", "touch begun; sleep 100"}}}));
    Child step = start_run({{"recipe", "r.json"}});
    ASSERT_TRUE(eventually(
        [&] { return has("begun") && step.output_so_far().find("started") != std::string::npos; }));
    step.signal(SIGTERM);
    EXPECT_NE(step.wait().exit, 0);
    EXPECT_EQ(output("status"), "cancelled");
}

TEST_F(Action, BadInputsStartNothing) {
    for (const Inputs& inputs :
         std::vector<Inputs>{{{"recipe", "nonesuch"}},
                             {{"recipe", "--help"}},
                             {{"recipe", "onboard"}, {"budget", ""}},
                             {{"recipe", "onboard"}, {"retry", "1 --echo"}}}) {
        EXPECT_EQ(start_run(inputs).wait().exit, 2) << Json(inputs);
    }
    EXPECT_EQ(output("run-id"), "");
}

TEST_F(Action, InstallsATarballThatHasTheChecksumAndTheVersion) {
    make_folders(project / "tree/bin");
    fs::create_symlink(program, project / "tree/bin/squads");
    const std::string sum = shell("tar -czf s.tar.gz tree && sha256sum s.tar.gz").out.substr(0, 64);
    EXPECT_THAT(install({{"package", "s.tar.gz"}, {"package-sha256", "00"}}).out,
                HasSubstr("checksum"));
    EXPECT_THAT(install({{"package", "s.tar.gz"}, {"squad-version", "99"}}).out,
                HasSubstr("squad-version is 99"));
    EXPECT_EQ(read(root / "GITHUB_PATH"), "");
    const Result result = install(
        {{"package", "s.tar.gz"}, {"package-sha256", sum}, {"squad-version", SQUADS_VERSION}});
    ASSERT_EQ(result.exit, 0) << result.out << result.err;
    EXPECT_TRUE(is_file(std::string(trim(read(root / "GITHUB_PATH"))) + "/squads"));
}

TEST_F(Action, BuildsTheCheckoutThatHoldsItOrElseAsksForAPackage) {
    if (shell("command -v squads").exit == 0) {
        GTEST_SKIP() << "squads is installed on this machine";
    }
    leave_the_checkout();
    EXPECT_THAT(install({}).out, HasSubstr("give the input package"));
    make_folders(project / "sdk/include/squads");
    write("dev", fmt::format("[ $1 = build ] && ln -s {} build", shell_quote(BUILD_DIR)));
    EXPECT_EQ(install({}).exit, 0);
    EXPECT_EQ(read(root / "GITHUB_PATH"), fs::canonical(BUILD_DIR "/bin").string() + "\n");
}

}  // namespace
}  // namespace squads::testing
