// A squad whose agents only note that they ran, on either store.
#pragma once

#include <squads/support/format.hpp>

#include "support/fixture.hpp"

namespace squads::testing {

class Triggers : public ScratchTest {
protected:
    static constexpr const char* squad_file = ".agents/squads/ops/SQUAD.md";

    Triggers() {
        // While the file `hold` exists, agents do not finish.
        write_program(root / "bin/noter", R"sh(#!/bin/sh
cat > "prompt-$SQUADS_AGENT"
echo "$SQUADS_TRIGGER_NAME $SQUADS_TRIGGER $SQUADS_AGENT" >> ran
[ ! -f inside ] || sh inside > inside.out 2>&1
while [ -f hold ]; do sleep 0.01; done
echo "result of $SQUADS_AGENT"
)sh");
        configure(home);
        write(".agents/squads/ops/lead.md", "Lead.\n");
        write(".agents/squads/ops/cost-tracker.md", "Track.\n");
        declare("");
    }

    void configure(const fs::path& user, std::string_view more = "") const {
        write(user / ".squad/config.yaml",
              fmt::format("backend: noter\nbackends:\n  noter: {{command: [noter]{}}}\n", more));
    }

    // The list begins on line 3.
    void declare(std::string_view list) const {
        write(squad_file, fmt::format("---\ntriggers:\n{}---\n# Ops\n", list));
    }

    Result succeeds(const Words& arguments) {
        Result result = squads(arguments);
        EXPECT_EQ(result.exit, 0) << result.out << result.err;
        return result;
    }

    void sync(std::string_view list) {
        declare(list);
        succeeds({"trigger", "sync"});
    }

    void wait_for_runs() {
        ASSERT_TRUE(eventually([&] {
            return std::ranges::none_of(processes(), [](pid_t process) {
                std::error_code gone;
                return fs::read_symlink(fmt::format("/proc/{}/exe", process), gone).filename() ==
                       "squads";
            });
        }));
    }

    // The triggers that one tick fires.
    Words fired(Words options = {}) {
        options.insert(options.begin(), {"--json", "trigger", "tick"});
        const Json tick = succeeds(options).json();
        Words ids;
        for (const Json& firing : tick.at("fired")) {
            ids.push_back(firing.at("trigger"));
        }
        return ids;
    }

    Words fired_and_done() {
        Words ids = fired();
        wait_for_runs();
        return ids;
    }

    // Later commands begin at this time, in UTC.
    void set_clock(const std::string& time) {
        variables["LD_PRELOAD"] = FAKETIME_LIBRARY;
        variables["FAKETIME"] = "@" + time;
        variables["FAKETIME_DONT_FAKE_MONOTONIC"] = "1";
        variables["TZ"] = "UTC";
    }

    void start_postgres() {
        write_program(root / "bin/docker", "#!/bin/sh\nexit 1\n");
        const Result up = squads({"stack", "up", "postgres", "--engine", "native"});
        ASSERT_EQ(up.exit, 0) << up.out << up.err;
        variables["SQUADS_DATABASE_URL"] =
            shell(fmt::format(R"sh(eval "$({} stack env)"; printf %s "$SQUADS_DATABASE_URL")sh",
                              shell_quote(program)))
                .out;
    }

    void TearDown() override {
        if (fs::exists(home / ".squadsrc")) {
            variables["HOME"] = home;
            variables.erase("LD_PRELOAD");
            squads({"stack", "down"});
        }
    }

    std::string psql(const std::string& sql) {
        const Result result =
            spawn({"psql", "-Atq", variables.at("SQUADS_DATABASE_URL"), "-c", sql}).wait();
        EXPECT_EQ(result.exit, 0) << result.err;
        return std::string(trim(result.out));
    }

    // What both stores have to do alike.
    void expect_the_manuals_example_to_work() {
        sync(R"(  - name: cost-alert
    agent: cost-tracker
    condition: |
      SELECT value > 100
      FROM latest_metrics
      WHERE name = 'daily_cost_usd'
    cooldown: 6 hours
    priority: 3
)");
        EXPECT_THAT(fired(), IsEmpty());
        const Json call{{"type", "assistant"},
                        {"sessionId", "s"},
                        {"requestId", "r"},
                        {"cwd", project},
                        {"timestamp", format_iso_time(now_ms())},
                        {"message",
                         {{"id", "m"},
                          {"model", "claude-sonnet-4-5"},
                          {"usage", {{"input_tokens", 1}, {"output_tokens", 10'000'000}}}}}};
        write(home / ".claude/projects/p/s.jsonl", call.dump() + "\n");
        EXPECT_THAT(fired_and_done(), ElementsAre("ops/cost-alert"));
        EXPECT_THAT(fired(), IsEmpty());
        EXPECT_EQ(read("ran"), "cost-alert smart cost-tracker\n");
    }

    void expect_first_uses_at_once_to_work() {
        const Result result =
            shell(fmt::format("for n in 1 2 3 4 5 6 7 8; do {} metric set m$n $n & done; wait",
                              shell_quote(program)));
        EXPECT_EQ(result.err, "");
        EXPECT_EQ(json({"metric", "list"})[7]["name"], "m8");
    }

    // Each is named with its line, and with words of its cause.
    void expect_refused(const std::vector<std::pair<std::string, std::string>>& statements) {
        std::string list;
        for (const auto& [sql, cause] : statements) {
            list += fmt::format("  - {{name: t{}, condition: {}}}\n", list.size(), to_text(sql));
        }
        declare(list);
        const Result result = squads({"trigger", "sync"});
        EXPECT_EQ(result.exit, 2);
        size_t line = 2;
        for (const auto& [sql, cause] : statements) {
            EXPECT_THAT(result.err, ::testing::ContainsRegex(
                                        fmt::format("SQUAD.md:{}: [^\n]*{}", ++line, cause)))
                << sql;
        }
    }
};

}  // namespace squads::testing
