#include <fmt/format.h>

#include <fstream>
#include <random>
#include <squads/support/format.hpp>

#include "bench.hpp"

namespace squads::testing {

// 500 sessions of 200 messages. The word wN is about 1/N as frequent as w1, as in real text.
static void write_conversations(const Bench& bench) {
    std::mt19937 engine(1);  // NOLINT(bugprone-random-generator-seed,cert-msc*)
    std::uniform_real_distribution<double> exponent(0, std::log(30'000));
    const fs::path folder = bench.home / ".claude/projects/p";
    make_folders(folder);
    std::int64_t at = now_ms() - 200'000'000;
    for (int session = 0; session < 500; ++session) {
        std::ofstream file(folder / fmt::format("s{}.jsonl", session));
        for (int turn = 0; turn < 200; ++turn) {
            std::string text;
            for (size_t count = 5 + engine() % 90; count > 0; --count) {
                text += fmt::format("w{} ", static_cast<int>(std::exp(exponent(engine))));
            }
            file << fmt::format(
                R"({{"type":"{0}","sessionId":"s{1}","cwd":"{2}","timestamp":"{3}",)"
                R"("message":{{"role":"{0}","content":"{4}"}}}})"
                "\n",
                turn % 2 == 0 ? "user" : "assistant", session, bench.project.string(),
                format_iso_time(at += 1000), text);
        }
    }
}

static void bench_conversations() {
    Bench bench;
    write_conversations(bench);
    const std::int64_t began = now_ms();
    if (bench.json({"memory", "search", "w1"})["results"].size() != 10) {
        throw std::runtime_error("the search has found too little");
    }
    const auto took = static_cast<double>(now_ms() - began);
    report("First `memory search`, which indexes 100,000 messages", "", took / 1000, " s", {});
    const std::pair<const char*, Words> queries[] = {
        {"two words, in 5% and 1% of them", {"w100", "w500"}},
        {"a word in 90% of them", {"w1"}},
        {"that word, by a role and an importance", {"w1", "-r", "user", "-i", "normal"}},
        {"that word, by a role that none has", {"w1", "-r", "thinking"}}};
    for (auto [what, words] : queries) {
        words.insert(words.begin(), {"memory", "search"});
        bench.against_node(fmt::format("`memory search`, 100,000 messages: {}", what),
                           bench.product(words), 1.5);
    }
}

const Group conversations_group("conversations", bench_conversations);

}  // namespace squads::testing
