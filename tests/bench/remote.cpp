#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include "bench.hpp"
#include "remote/slurm.hpp"
#include "remote/sshd.hpp"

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

void configure_worker(Bench& bench, const std::string& executor, const Json& settings) {
    bench.write(bench.home / ".squad/config.yaml",
                Json{{"backend", "worker"},
                     {"backends", {{"worker", {{"command", "worker"}}}}},
                     {executor, settings}}
                    .dump());
}

// What stays on this machine for a task that runs elsewhere: a keeper, a courier and srun.
void weigh_far_tasks() {
    constexpr size_t tasks = 100;
    Bench bench;
    const SlurmCluster cluster(bench, tasks / 2);
    configure_worker(bench, "slurm", cluster.config());
    for (const Machine& node : cluster.nodes) {
        node.install("worker", "printf x >> ~/.cache/started; sleep 600");
    }
    Json steps;
    for (size_t task = 0; task < tasks; ++task) {
        steps.push_back({{"name", fmt::format("t{}", task)}, {"prompt", "x"}});
    }
    bench.recipe(steps);
    bench.shell("git init -q -b main && git add -A && git commit -qm files");
    const Child runner = bench.start({"run", "r.json", "x", "--on", "slurm", "--parallel", "0"});
    const auto have_started = [&] {
        return (bench.read(cluster.nodes[0].home / ".cache/started") +
                bench.read(cluster.nodes[1].home / ".cache/started"))
                   .size() == tasks;
    };
    if (!eventually(have_started) && !eventually(have_started)) {
        throw std::runtime_error(runner.output_so_far());
    }
    double total = 0;
    for (const pid_t process : bench.processes()) {
        total += megabytes(process, "smaps_rollup", "Pss");
    }
    report("100 tasks at once on `slurm`", "proportional set size on this machine, for each",
           total / tasks, " MB", std::nullopt);
}

constexpr int far_tasks = 20;

// The least that a task needs: one trip that takes new commits out and brings one back, to a clone
// that the machine keeps. `reach` runs a program there.
Words bare_trips(const Machine& machine, Words reach) {
    machine.install("trip", R"sh(set -e
export PATH=/usr/local/bin:/usr/bin:/bin SQUADS_AGENT=$2
[ -d /tmp/clone ] || git init -q /tmp/clone
cd /tmp/clone
git unpack-objects -q
git reset -q --hard "$1"
worker >&2
git -c user.name=a -c user.email=a@example.com commit -qam "$2"
git bundle create -q - HEAD "^$1")sh");
    reach.insert(reach.begin(), {"sh", "-ec", R"sh(for n in $(seq "$0"); do
    { echo HEAD; cat ../sent 2>/dev/null || true; } | git pack-objects -q --revs --stdout |
        "$@" /usr/local/bin/trip "$(git rev-parse HEAD)" "f$n" > ../back
    git rev-parse ^HEAD > ../sent
    git fetch -q ../back HEAD
    git merge -q --ff-only FETCH_HEAD
done)sh",
                                 std::to_string(far_tasks)});
    return reach;
}

// Tasks one after another, each of which adds a line to a file, in a repository of 100.
void compare_with_bare(Bench& bench, const Machine& machine, const std::string& executor,
                       const Json& settings, const Words& reach) {
    machine.install("worker", "cat > /dev/null; echo more >> \"$SQUADS_AGENT\"; echo done");
    fs::copy_file(machine.bin / "worker", bench.root / "bin/worker");
    configure_worker(bench, executor, settings);
    Json steps;
    for (int file = 1; file <= 100; ++file) {
        const std::string name = fmt::format("f{}", file);
        bench.write(name, fmt::format("{:0>1000}\n", file));
        if (file <= far_tasks) {
            steps.push_back({{"name", name}, {"prompt", "Add a line"}});
        }
    }
    bench.recipe(steps);
    bench.shell("git init -q -b main && git add -A && git commit -qm files");
    const auto run = [&](const std::string& on) {
        return bench.product(
            {"run", "r.json", "x", "--on", on, "--parallel", "1", "--worktree", "--land"});
    };
    std::vector<double> times =
        bench.time({run(executor), run("local"), {bare_trips(machine, reach)}}, 3);
    for (double& time : times) {
        time /= far_tasks;
    }
    report(fmt::format("What `--on {}` adds to a task, in a landed run of {}", executor, far_tasks),
           fmt::format("{:.0f} ms; here {:.0f} ms; bare `{}` and git {:.0f} ms", times[0], times[1],
                       reach[0], times[2]),
           (times[0] - times[1]) / times[2], "x", 2);
    report("The whole task, with its worktree and merge", "the same", times[0] / times[2], "x", 2);
}

}  // namespace

static void bench_other_machines() {
    if (const std::string why = SlurmCluster::obstacle() + SshServer::obstacle(); !why.empty()) {
        fmt::print(stderr, "other machines are not measured: {}\n", why);
        return;
    }
    weigh_far_tasks();
    {
        Bench bench;
        const SlurmCluster cluster(bench);
        Json settings = cluster.config();
        settings["options"] = {"--nodelist=node1"};
        compare_with_bare(bench, cluster.nodes[0], "slurm", settings,
                          {"srun", "--nodelist=node1", "--export=NONE", "--chdir=/"});
    }
    Bench bench;
    const SshServer server(bench);
    compare_with_bare(bench, server, "ssh", server.config(),
                      {"ssh", server.options()[0], server.options()[1], server.name});
}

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

const Group other_machines_group("remote", bench_other_machines);
const Group many_agents_group("many", bench_many_agents);

}  // namespace squads::testing
