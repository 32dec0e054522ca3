// bench [GROUP]: prints the table of docs/benchmarks.md.
#include "bench.hpp"

#include <fmt/format.h>

#include <chrono>

#include "support/isolation.hpp"

namespace squads::testing {

static auto& groups() {
    static std::vector<std::pair<const char*, void (*)()>> all;
    return all;
}

Group::Group(const char* name, void (*measure)()) noexcept {
    groups().emplace_back(name, measure);
}

Bench::Command Bench::product(Words arguments) const {
    arguments.insert(arguments.begin(), program);
    return {arguments};
}

std::vector<double> Bench::time(const std::vector<Command>& commands, int rounds) {
    using Clock = std::chrono::steady_clock;
    std::vector<std::vector<double>> samples(commands.size());
    for (int round = 0; round <= rounds; ++round) {
        for (size_t index = 0; index < commands.size(); ++index) {
            if (commands[index].before) {
                commands[index].before();
            }
            const Clock::time_point began = Clock::now();
            const Result result = spawn(commands[index].argv).wait();
            if (result.exit != 0) {
                throw std::runtime_error(result.out + result.err);
            }
            if (round > 0) {
                samples[index].push_back(
                    std::chrono::duration<double, std::milli>(result.ended - began).count());
            }
        }
    }
    std::vector<double> medians;
    for (std::vector<double>& times : samples) {
        std::ranges::sort(times);
        medians.push_back(times[times.size() / 2]);
    }
    return medians;
}

double Bench::against_node(const std::string& work, const Command& command,
                           std::optional<double> target, int rounds) {
    const std::vector<double> times = time({command, {{"node", "-e", "0"}}}, rounds);
    report(work, fmt::format("{:.1f} ms; node {:.1f} ms", times[0], times[1]), times[0] / times[1],
           "x", target);
    return times[0];
}

void report(const std::string& work, const std::string& measured, double figure, const char* unit,
            std::optional<double> target) {
    fmt::print(
        "| {} | {} | {:.2f}{} | {} |\n", work, measured, figure, unit,
        target ? fmt::format("{}{}{}", *target, unit, figure > *target ? ", missed" : "") : "");
    std::fflush(stdout);
}

}  // namespace squads::testing

int main(int argc, char** argv) {
    using namespace squads::testing;
    isolate();
    fmt::print("| Work | Measured | Result | Target |\n|---|---|---|---|\n");
    for (const auto& [name, group] : groups()) {
        if (argc == 1 || std::count(argv + 1, argv + argc, std::string_view(name)) > 0) {
            group();
        }
    }
}
