// What must hold for each assistant that can wait for the user's answer to a tool request.
#pragma once

#include <squads/support/text.hpp>

#include "support/fixture.hpp"

namespace squads::testing {

// A run of r.json, whose one step is "a", in the foreground of a terminal.
class AttendedRun {
public:
    explicit AttendedRun(Scratch& scratch) : scratch_(scratch), terminal_(start(scratch)) {}

    // Waits for a question with that in it.
    bool asks(const std::string& text) {
        return eventually([&] {
            const Json run = scratch_.json({"runs", "show"});
            return run.contains("results") &&
                   text_of(task_of(run, "a").value("question", Json(""))).find(text) !=
                       std::string::npos;
        });
    }

    Json wait() {
        EXPECT_TRUE(eventually([&] {
            return scratch_.json({"runs", "show"}).value("status", "running") != "running";
        }));
        return task_of(scratch_.json({"runs", "show"}), "a");
    }

private:
    static Child start(Scratch& scratch) {
        for (const std::string name : {"yes", "no"}) {
            scratch.write_program(name + ".sh", fmt::format("#!/bin/sh\ntouch {}.ran\n", name));
        }
        // The pipe stands for a keyboard on which nobody types.
        return scratch.spawn({"sh", "-c", R"(mkfifo "$1"; exec script -qfc "$2" /dev/null <>"$1")",
                              "sh", scratch.root / "keys",
                              shell_quote(scratch.program) + " run r.json 'THE TASK'"});
    }

    Scratch& scratch_;
    Child terminal_;
};

// The model is to run ./yes.sh, and then ./no.sh.
inline void expect_a_yes_and_a_no(Scratch& scratch) {
    AttendedRun run(scratch);

    ASSERT_TRUE(run.asks("./yes.sh"));
    EXPECT_FALSE(scratch.has("yes.ran"));
    EXPECT_EQ(scratch.squads({"approve", "last", "a"}).exit, 0);
    ASSERT_TRUE(run.asks("./no.sh"));
    EXPECT_EQ(scratch.squads({"deny", "last", "a", "THE REASON"}).exit, 0);

    const Json task = run.wait();
    EXPECT_EQ(task["status"], "completed") << task;
    EXPECT_EQ(scratch.shell("echo *.ran").out, "yes.ran\n");
    ASSERT_EQ(task["denied"].size(), 1) << task;
    EXPECT_EQ(task["denied"][0]["detail"], "./no.sh");
    EXPECT_THAT(scratch.squads({"logs", "--events"}).out,
                Not(::testing::ContainsRegex(" denied .* denied ")));
}

// The model is to run ./no.sh, and then to answer.
inline void expect_a_clean_stop_at_a_question(Scratch& scratch, const ModelServer& server) {
    AttendedRun run(scratch);
    ASSERT_TRUE(run.asks("./no.sh"));

    EXPECT_EQ(scratch.json({"cancel", "last"})["status"], "cancelled");

    EXPECT_EQ(run.wait()["status"], "cancelled");
    EXPECT_TRUE(eventually([&] { return scratch.processes().empty(); }));
    EXPECT_EQ(server.requests().size(), 1);
    EXPECT_EQ(scratch.json({"resume"})["status"], "completed");
    EXPECT_FALSE(scratch.has("no.ran"));
}

}  // namespace squads::testing
