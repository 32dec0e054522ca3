// A project's team, driven from the command line. Its runner ends with this object.
#pragma once

#include "assistants/profile.hpp"
#include "support/fixture.hpp"

namespace squads::testing {

class LiveTeam {
public:
    explicit LiveTeam(Scratch& scratch) : scratch_(scratch) {}
    LiveTeam(const LiveTeam&) = delete;

    ~LiveTeam() {
        scratch_.squads({"cancel", "last"});
        EXPECT_TRUE(eventually([&] { return scratch_.processes().empty(); }));
    }

    // `squads team WORDS`, which has to succeed.
    Json command(Words words) {
        words.insert(words.begin(), {"--json", "team"});
        const Result result = scratch_.squads(words);
        EXPECT_EQ(result.exit, 0) << result.out << result.err;
        return result.json();
    }

    Json tasks() { return command({"task", "list"}).value("tasks", Json::array()); }

    // Empty if there is none.
    Json task(const std::string& name) {
        for (const Json& each : tasks()) {
            if (each["task"] == name) {
                return each;
            }
        }
        return Json::object();
    }

    ::testing::AssertionResult reaches(const std::string& name, const std::string& status) {
        if (eventually([&] { return task(name).value("status", "") == status; })) {
            return ::testing::AssertionSuccess();
        }
        return ::testing::AssertionFailure() << task(name) << "\n" << events();
    }

    std::string events() { return scratch_.squads({"logs", "--events"}).out; }

private:
    Scratch& scratch_;
};

// The call with which that assistant looks at the board.
inline ModelReply list_board(const std::string& name) {
    return name == "pi" ? use("squads_board_list", Json::object())
                        : profiles().at(name).call_mcp(name == "gemini" ? "squads-team" : "squads",
                                                       "board_list");
}

}  // namespace squads::testing
