// A large, talkative team whose workers and runner are killed at random.
#include <thread>

#include "support/fixture.hpp"
#include "support/workers.hpp"

namespace squads::testing {

class TeamSurvival : public ScratchTest {
protected:
    const bool in_full = !environment("SQUADS_TEST_ALL").empty();
    const int workers = in_full ? 32 : 8;
    const int tasks = in_full ? 2000 : 200;
    int worker_kills = 0;
    int runner_kills = 0;

    void kill_at_random(const std::stop_token& stop) {
        for (Dice dice(6); !stop.stop_requested();
             std::this_thread::sleep_for(std::chrono::milliseconds(dice.below(200)))) {
            const bool runner = dice.one_in(12);
            const std::vector<pid_t> victims =
                processes_named(*this, runner ? program + " __run" : "claude ");
            if (!victims.empty() && ::kill(victims[dice.below(victims.size())], SIGKILL) == 0) {
                ++(runner ? runner_kills : worker_kills);
            }
        }
    }

    bool is_settled() {
        const Json run = json({"runs", "show"});
        if (run["status"] == "interrupted") {
            squads({"resume", "--detach"});
            return false;
        }
        return std::ranges::all_of(run["results"], [](const Json& task) {
            return task["status"] == (task["teammate"] == true ? "idle" : "completed");
        });
    }

    // A message may come twice after a kill, but its first coming is in order.
    size_t expect_all_mail_in_order(std::set<Words> sent) {
        std::set<Words> received;
        std::map<Words, std::int64_t> latest;
        for (const WorkerNote& note : worker_notes(*this)) {
            EXPECT_TRUE(note.what != "twice" && note.what != "refused")
                << note.agent << " " << note.what << " "
                << fmt::to_string(fmt::join(note.words, " "));
            if (note.what == "sent") {
                sent.insert({note.agent, note.words.at(0), note.words.at(1)});
            } else if (note.what == "got" &&
                       received.insert({note.words.at(0), note.agent, note.words.at(1)}).second) {
                const std::int64_t stamp = std::stoll(note.words[1]);
                EXPECT_LT(std::exchange(latest[{note.words[0], note.agent}], stamp), stamp)
                    << note.words[0] << " to " << note.agent;
            }
        }
        const size_t count = sent.size();
        std::erase_if(sent, [&](const Words& message) { return received.contains(message); });
        EXPECT_THAT(sent, IsEmpty());
        return count;
    }
};

TEST_F(TeamSurvival, NoTaskHasTwoOwnersAllEndAndNoMessageIsLostOrOvertaken) {
    install_workers(*this, 400);
    variables["WORKER_MAIL"] = "4";
    variables["WORKER_COUNT"] = std::to_string(workers);
    write(home / ".squad/config.yaml", "team: {maxRetries: 20}\n");
    for (int worker = 0; worker < workers; ++worker) {
        ASSERT_EQ(squads({"team", "spawn", fmt::format("w{}", worker)}).exit, 0);
    }
    std::set<Words> sent;
    {
        const std::jthread killer([this](const std::stop_token& stop) { kill_at_random(stop); });
        Dice dice(7);
        for (int task = 1; task <= tasks && !HasFailure(); ++task) {
            Words add{"team", "task", "add", "Work"};
            if (task > 50 && dice.one_in(3)) {
                add.insert(add.end(), {"--after", std::to_string(task - 1 - dice.below(50))});
            }
            const std::string to = fmt::format("w{}", dice.below(workers));
            for (const Words& command :
                 {add, Words{"team", "dm", to, fmt::format("<<lead {}>>", task)}}) {
                const Result result = squads(command);
                EXPECT_EQ(result.exit, 0) << result.err;
            }
            sent.insert({"lead", to, std::to_string(task)});
        }
    }
    bool settled = false;
    for (int tries = 0; tries < 6 && !settled; ++tries) {
        settled = eventually([&] {
            return std::this_thread::sleep_for(std::chrono::milliseconds(200)), is_settled();
        });
    }
    ASSERT_TRUE(settled) << squads({"team", "status"}).out;
    EXPECT_EQ(squads({"team", "shutdown"}).exit, 0);

    const size_t messages = expect_all_mail_in_order(sent);
    EXPECT_GE(messages, 5 * tasks);
    const Json run = json({"runs", "show"});
    EXPECT_EQ(run["status"], "completed");
    EXPECT_EQ(run["results"].size(), tasks + workers);
    EXPECT_GT(worker_kills, 0);
    EXPECT_GT(runner_kills, 0);
    EXPECT_TRUE(eventually([&] { return processes().empty(); }));
    fmt::print("{} messages; {} workers and {} runners killed\n", messages, worker_kills,
               runner_kills);
}

}  // namespace squads::testing
