#include <fcntl.h>
#include <fmt/format.h>

#include <thread>

#include "bench.hpp"
#include "support/workers.hpp"

namespace squads::testing {
namespace {

constexpr int sample_count = 200;
constexpr int board_size = 1000;  // Behind the agent that is sent messages.

void pause_for(int milliseconds) {
    std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds));
}

std::int64_t steady_ns() {
    return std::chrono::steady_clock::now().time_since_epoch().count();
}

// `post` is given a text that has the time in it, and the worker notes when it gets that.
void time_arrivals(Bench& bench, const std::string& work, bool has_target, int gap_ms,
                   const std::function<void(const std::string&)>& post) {
    const size_t before = worker_notes(bench).size();
    for (int sample = 0; sample < sample_count; ++sample) {
        const std::string stamp = fmt::format("lead {}", steady_ns());
        post("<<" + stamp + ">>");
        pause_for(gap_ms);
        eventually([&] {
            return bench.read(bench.variables["WORKER_LOG"]).find(stamp) != std::string::npos;
        });
    }
    std::map<std::string, double> first;
    for (const std::vector<WorkerNote> notes = worker_notes(bench);
         const WorkerNote& note : std::span(notes).subspan(before)) {
        if (note.what == "got") {
            first.emplace(note.words.at(1),
                          static_cast<double>(note.at_ns - std::stoll(note.words[1])) / 1e6);
        }
    }
    std::vector<double> times;
    std::ranges::transform(first, std::back_inserter(times),
                           [](const auto& entry) { return entry.second; });
    if (times.size() != sample_count) {
        throw std::runtime_error(fmt::format("{} of {} arrived", times.size(), sample_count));
    }
    std::ranges::sort(times);
    report(work, "the median", times[sample_count / 2], " ms",
           has_target ? std::optional(10.0) : std::nullopt);
    report("The same", "the 99th percentile", times[sample_count * 99 / 100 - 1], " ms",
           has_target ? std::optional(35.0) : std::nullopt);
}

long switches_of(pid_t process) {
    const std::string status = proc_text(process, "status");
    return std::stol(status.substr(status.find("\nvoluntary_ctxt_switches:") + 25));
}

void count_wakings(Bench& bench, const std::string& work, const std::string& command) {
    pause_for(1000);
    const pid_t process = processes_named(bench, bench.program + " " + command).at(0);
    const long before = switches_of(process);
    pause_for(5000);
    report(work, "its wakings in 5 s", static_cast<double>(switches_of(process) - before), "", 0);
}

// One `squads mcp`, so that the times are from the posting and not from the start of a program.
class Lead {
public:
    explicit Lead(Bench& bench)
        : child_(start(bench)), input_(open_file(bench.root / "input", O_WRONLY)) {}

    void call(const std::string& tool, const Json& arguments) const {
        write_all(input_,
                  to_text({{"jsonrpc", "2.0"},
                           {"id", 1},
                           {"method", "tools/call"},
                           {"params", {{"name", tool}, {"arguments", arguments}}}}) +
                      "\n",
                  "squads mcp");
    }

private:
    static Child start(Bench& bench) {
        bench.shell("mkfifo ../input");
        return bench.spawn({"sh", "-c", R"(exec "$0" mcp < ../input)", bench.program});
    }

    Child child_;
    Descriptor input_;
};

// Of two teammates who take turns, each finds its worktree one commit behind.
void time_tasks(const std::string& where, bool in_worktree, int teammates) {
    Bench bench;
    install_workers(bench, 0);
    bench.variables["WORKER_EDITS"] = "1";
    bench.shell(in_worktree ? "git init -q && echo x > x && git add x && git commit -qm x" : "");
    for (int teammate = 0; teammate < teammates; ++teammate) {
        bench.squads({"team", "spawn", fmt::format("w{}", teammate)});
    }
    const Lead lead(bench);
    int turn = 0;
    time_arrivals(bench, "A new task reaching an idle teammate, " + where, true,
                  in_worktree ? 200 : 60, [&](const std::string& text) {
                      lead.call("squad_modify",
                                {{"action", "add_task"},
                                 {"text", text},
                                 {"owner", fmt::format("w{}", turn++ % teammates)}});
                  });
    if (!in_worktree) {
        count_wakings(bench, "An idle team's runner", "__run");
        bench.shell(fmt::format("tmux -S ../tmux new -d 'exec {} panel'", bench.program));
        count_wakings(bench, "An idle panel", "panel");
    }
}

}  // namespace

static void bench_teams() {
    {
        Bench bench;
        install_workers(bench, 600'000);
        bench.squads({"team", "spawn", "w0"});
        bench.squads({"team", "task", "add", "Work"});
        const Lead lead(bench);
        for (int task = 0; task < board_size; ++task) {
            lead.call("squad_modify", {{"action", "add_task"}, {"text", "Later"}});
        }
        while (bench.json({"runs", "show"})["results"].size() < board_size + 2) {
            pause_for(500);
        }
        time_arrivals(bench, "A message reaching a working agent, posted through MCP", true, 20,
                      [&](const std::string& text) {
                          lead.call("squad_message", {{"to", "w0"}, {"message", text}});
                      });
        time_arrivals(bench, "A message reaching a working agent, from the start of `team dm`",
                      false, 20,
                      [&](const std::string& text) { bench.squads({"team", "dm", "w0", text}); });
    }
    time_tasks("outside git", false, 1);
    time_tasks("in a worktree that is up to date", true, 1);
    time_tasks("in a worktree that is behind", true, 2);
}

const Group teams_group("teams", bench_teams);

}  // namespace squads::testing
