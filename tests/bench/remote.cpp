#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include "bench.hpp"
#include "support/workers.hpp"

namespace squads::testing {
namespace {

// A field of a file in /proc/PID that counts kB, in MB.
double megabytes(pid_t process, const std::string& file, const std::string& field) {
    const std::string text = proc_text(process, file);
    const size_t line = text.find("\n" + field + ":");
    return line == std::string::npos ? 0 : std::stod(text.substr(line + field.size() + 2)) / 1000;
}

Descriptor closed_gate(const fs::path& path) {
    Descriptor gate = open_file(path, O_RDWR | O_CREAT);
    ::flock(gate.get(), LOCK_EX);
    return gate;
}

// As Claude Code streams them, with 2 kB of text in each.
std::string replies(int count) {
    std::string lines;
    const auto stream = [&](const Json& event) {
        lines += Json{{"type", "stream_event"}, {"event", event}}.dump() + "\n";
    };
    for (int reply = 0; reply < count; ++reply) {
        Json message{{"id", fmt::format("m{}", reply)},
                     {"model", "claude-sonnet-5"},
                     {"usage", {{"input_tokens", 10}, {"output_tokens", 1}}}};
        stream({{"type", "message_start"}, {"message", message}});
        message["content"] = {{{"type", "text"}, {"text", std::string(2000, 'x')}}};
        lines += Json{{"type", "assistant"}, {"message", message}}.dump() + "\n";
        stream({{"type", "message_delta"},
                {"delta", {{"stop_reason", "end_turn"}}},
                {"usage", {{"output_tokens", 10}}}});
    }
    return lines;
}

}  // namespace

// No agent streams until all have started, and none ends until all have streamed.
static void bench_many_agents() {
    constexpr size_t agents = 500;
    Bench bench;
    bench.write("replies", replies(150));
    bench.write_program(bench.root / "bin/claude", R"sh(#!/bin/sh
printf x >> started
flock -s stream true
cat replies
printf x >> streamed
flock -s end true
echo '{"type": "result", "result": "done"}'
)sh");
    Json steps;
    Words names;
    for (size_t agent = 0; agent < agents; ++agent) {
        names.push_back(fmt::format("a{}", agent));
        steps.push_back({{"name", names.back()}, {"prompt", "Do your part of {{task}}"}});
    }
    steps.push_back(
        {{"name", "wait"}, {"run", "printf x > ended; sleep 600"}, {"dependsOn", names}});
    bench.recipe(steps);

    Descriptor stream = closed_gate(bench.project / "stream");
    Descriptor end = closed_gate(bench.project / "end");
    // The usual soft limit on open files, which 500 agents exceed.
    const Child runner =
        bench.spawn({"setpriv", "--pdeathsig", "KILL", "prlimit", "--nofile=1024:", bench.program,
                     "run", "r.json", "x", "--parallel", "0"});
    const auto await = [&](const char* file, size_t count) {
        const auto is_reached = [&] { return bench.read(file).size() == count; };
        if (!eventually(is_reached) && !eventually(is_reached)) {
            throw std::runtime_error(
                fmt::format("only {} agents {}", bench.read(file).size(), file));
        }
    };
    await("started", agents);
    const size_t open_files = names_in(fmt::format("/proc/{}/fd", runner.pid())).size();
    const auto began = std::chrono::steady_clock::now();
    stream.close();
    await("streamed", agents);
    const std::chrono::duration<double> streaming = std::chrono::steady_clock::now() - began;
    double keepers = 0;
    for (const pid_t process : bench.processes()) {
        if (proc_text(process, "comm") == "keeper\n") {
            keepers += megabytes(process, "smaps_rollup", "Pss");
        }
    }
    end.close();
    await("ended", 1);
    report("500 agents at once, streaming 150 replies of 2 kB each",
           fmt::format("the runner's peak resident size; {} open files; read in {:.1f} s",
                       open_files, streaming.count()),
           megabytes(runner.pid(), "status", "VmHWM"), " MB", 100);
    report("Their 500 keepers", "proportional set size, in all", keepers, " MB", std::nullopt);
}

const Group many_agents_group("many", bench_many_agents);

}  // namespace squads::testing
