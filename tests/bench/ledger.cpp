#include <fmt/format.h>
#include <unistd.h>

#include <fstream>

#include "bench.hpp"
#include "ledger/generator.hpp"

namespace squads::testing {

class LedgerBench : public Bench {
public:
    const Command again = product({"cost", "--all", "--by", "day", "--json"});
    const Command first{again.argv, [this] { fs::remove_all(home / ".local/state/squads"); }};
    const Command peer{{BUILD_DIR "/tests/ledger/peer/ccusage", "daily", "--json", "--offline"}};

    explicit LedgerBench(size_t bytes) {
        TranscriptGenerator generator(home / ".claude", 1);
        generator.write(bytes);
        ::sync();
        if (spawn(again.argv).wait().json()["totals"]["calls"] != generator.calls.size()) {
            throw std::runtime_error("the ledger has miscounted");
        }
    }

    double peak_megabytes(Command command) {
        if (command.before) {
            command.before();
        }
        command.argv.insert(command.argv.begin(), {"time", "-f", "%M"});
        return std::stod(spawn(command.argv).wait().err) * 1024 / 1e6;
    }

    Command after_a_message() {
        fs::path file;
        for (const auto& entry :
             fs::directory_iterator(*fs::directory_iterator(home / ".claude/projects"))) {
            if (entry.is_regular_file() && read_file(entry.path()).ends_with('\n')) {
                file = entry.path();
            }
        }
        return {again.argv, [file, count = 0]() mutable {
                    const Json message{{"id", fmt::format("msg_{}", ++count)},
                                       {"model", "claude-sonnet-4-5"},
                                       {"usage", {{"input_tokens", 5}, {"output_tokens", 50}}}};
                    std::ofstream(file, std::ios::app)
                        << Json{{"type", "assistant"},
                                {"sessionId", file.stem()},
                                {"timestamp", format_iso_time(now_ms())},
                                {"message", message}}
                        << '\n';
                }};
    }
};

static void bench_ledger() {
    LedgerBench bench(500'000'000);
    const std::vector<double> times =
        bench.time({bench.peer, bench.first, bench.again, bench.after_a_message()}, 7);
    const auto against_peer = [&](const char* work, double time, double target) {
        report(work, fmt::format("{:.1f} ms; ccusage {:.0f} ms", time, times[0]),
               100 * time / times[0], "%", target);
    };
    against_peer("First `cost` on 500 MB of transcripts", times[1], 40);
    const double memory = bench.peak_megabytes(bench.first);
    const double peers = bench.peak_megabytes(bench.peer);
    report("Its memory", fmt::format("{:.0f} MB; ccusage {:.0f} MB", memory, peers),
           100 * memory / peers, "%", 50);
    against_peer("`cost` again", times[2], 3.33);
    against_peer("`cost` after one more message", times[3], 3.33);

    if (!environment("SQUADS_TEST_ALL").empty()) {
        LedgerBench large(5'000'000'000);
        const double time = large.time({large.first}, 3)[0];
        const double more = large.peak_megabytes(large.first);
        report("First `cost` on 5 GB, against 500 MB", fmt::format("{:.0f} ms", time),
               time / times[1], "x", 10);
        report("Its memory", fmt::format("{:.0f} MB", more), more / memory, "x", 2);
    }
}

const Group ledger_group("ledger", bench_ledger);

}  // namespace squads::testing
