// A repository with a team of scripted agents, which is ended with the test.
#pragma once

#include "support/repository.hpp"
#include "unit/checks.hpp"

namespace squads::testing {

class TeamTest : public RepositoryTest {
protected:
    // Each start of a task, or of a teammate that has only messages, runs the script of that name.
    TeamTest() {
        install("worker", R"sh(printf x >> "$SEEN/$SQUADS_TASK_ID.tries"
TRY=$(wc -c < "$SEEN/$SQUADS_TASK_ID.tries")
cat > "$SEEN/$SQUADS_TASK_ID.$TRY"
cat "$SEEN/$SQUADS_TASK_ID.$TRY" >> "$SEEN/$SQUADS_AGENT.heard"
pwd > "$SEEN/$SQUADS_TASK_ID.folder"
await() { until [ -e "$SEEN/$1" ]; do sleep 0.01; done; }
if [ -e "$HOME/scripts/$SQUADS_TASK_ID" ]; then . "$HOME/scripts/$SQUADS_TASK_ID"; fi
echo "result of $SQUADS_TASK_ID by $SQUADS_AGENT")sh");
    }

    void script(const std::string& task, const std::string& text) const {
        write(home / "scripts" / task, text + "\n");
    }

    void tell(const std::string& name) const { write(home / ".cache" / name, ""); }

    Result team(Words arguments) {
        arguments.insert(arguments.begin(), "team");
        return squads(std::move(arguments));
    }

    // What a command that has to succeed prints.
    std::string ok(const Words& arguments) {
        const Result result = team(arguments);
        EXPECT_EQ(result.exit, 0) << fmt::format("{}: {}{}", fmt::join(arguments, " "), result.err,
                                                 result.out);
        return result.out;
    }

    Json data(Words arguments) {
        arguments.emplace_back("--json");
        return parse_json(ok(arguments));
    }

    void refused(const Words& arguments, const std::string& cause) {
        const Result result = team(arguments);
        EXPECT_EQ(result.exit, 2) << fmt::format("{}: {}", fmt::join(arguments, " "), result.out);
        EXPECT_THAT(result.err, HasSubstr(cause));
    }

    Json task(const std::string& name) { return data({"task", "show", name}); }

    Json teammate(const std::string& name) {
        const Json teammates = data({"status"})["teammates"];
        const auto found = std::find_if(teammates.begin(), teammates.end(),
                                        [&](const Json& each) { return each["name"] == name; });
        return found == teammates.end() ? Json::object() : *found;
    }

    ::testing::AssertionResult becomes(const std::string& name, const std::string& status) {
        return eventually([&] { return task(name)["status"] == status; })
                   ? ::testing::AssertionSuccess()
                   : ::testing::AssertionFailure() << ok({"status"}) << events();
    }

    bool starts(const std::string& name, size_t times = 1) {
        return eventually([&] { return tries(name) >= times && !seen(name + ".folder").empty(); });
    }

    bool hears(const std::string& name, const std::string& text) {
        return eventually([&] { return seen(name + ".heard").find(text) != std::string::npos; });
    }

    void TearDown() override {
        const Json teams = json({"team", "list", "--all"});
        for (const Json& each : teams.value("teams", Json::array())) {
            if (each["status"] == "running") {
                squads({"cancel", each["id"]});
            }
        }
        eventually([&] { return processes().empty(); });
        RepositoryTest::TearDown();
    }
};

}  // namespace squads::testing
