// A team of scripted agents, run through `squads mcp`.
#pragma once

#include "client.hpp"
#include "support/repository.hpp"

namespace squads::testing {

class McpTeam : public RepositoryTest {
protected:
    // An agent's script is named after its task, whoever has it.
    McpTeam() {
        install("worker", R"sh(cat >> "$SEEN/prompts"
await() { until [ -e "$SEEN/$1" ]; do sleep 0.01; done; }
[ ! -e "$HOME/agents/$SQUADS_TASK_ID" ] || . "$HOME/agents/$SQUADS_TASK_ID"
echo "result of $SQUADS_TASK_ID")sh");
        fs::create_symlink(program, root / "bin/squads");
    }

    std::string call(const std::string& tool, const Json& arguments = Json::object()) {
        return said_in(converse(*this, {tool_call(tool, arguments)}).at(0));
    }

    std::string modify(const std::string& action, Json arguments = Json::object()) {
        arguments["action"] = action;
        return call("squad_modify", arguments);
    }

    ::testing::AssertionResult comes_to(const std::string& text) {
        std::string status;
        return eventually([&] { return (status = call("squad_status")).find(text) != status.npos; })
                   ? ::testing::AssertionSuccess()
                   : ::testing::AssertionFailure() << status;
    }

    void release(const std::string& name) { write(home / ".cache" / name, ""); }

    // A team of alice, who is at work on the task `slow` until "go" is released.
    void start_busy_team() {
        agent("slow", "await go");
        ASSERT_THAT(modify("spawn", {{"name", "alice"}}), works());
        ASSERT_THAT(modify("add_task", {{"name", "slow"}, {"text", "Polish the gears"}}), works());
        ASSERT_TRUE(comes_to("- slow [running]"));
    }

    void TearDown() override {
        const Json runs = json({"runs"})["runs"];
        for (const Json& run : runs) {
            squads({"cancel", text_of(run["id"])});
        }
        EXPECT_TRUE(eventually([&] { return processes().empty(); }));
    }

    const Json two_tasks = parse_json(R"({"goal": "Build the thing", "tasks": [
        {"id": "api", "title": "Write the API", "agent": "backend"},
        {"id": "manual", "title": "Describe it", "agent": "docs", "depends": ["api"]}]})");
};

}  // namespace squads::testing
