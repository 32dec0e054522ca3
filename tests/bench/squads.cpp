#include <fmt/format.h>

#include <random>
#include <squads/support/format.hpp>

#include "bench.hpp"
#include "support/recall_set.hpp"

namespace squads::testing {
namespace {

// Made-up words, of which a few are very common and most are rare, as in real text.
class Prose {
public:
    std::string sentence(int words) {
        std::string text;
        for (; words > 0; --words) {
            text += word(static_cast<unsigned>(
                        std::pow(30'000.0, std::uniform_real_distribution()(dice_)))) +
                    (words > 1 ? " " : ".");
        }
        return text;
    }

    static std::string word(unsigned rank) {
        std::string text;
        for (rank += 100; rank > 0; rank /= 60) {
            text += {"bcdfgklmnprt"[rank % 12], "aeiou"[rank / 12 % 5]};
        }
        return text;
    }

private:
    std::mt19937 dice_{3};
};

// Each squad has six agents and twenty memory files of 4 KB.
void add_squads(Bench& bench, int count) {
    Prose prose;
    for (int squad = 0; squad < count; ++squad) {
        const std::string folder = fmt::format(".agents/squads/squad{}/", squad);
        std::string page = fmt::format(
            "---\nmission: {}\npaths: [src/part{}]\ncontext:\n  model:\n    default: sonnet\n  "
            "budget:\n    daily: 20\n---\n"
            "# Squad\n\n## Agents\n\n| Agent | Role |\n|---|---|\n",
            prose.sentence(12), squad);
        for (int agent = 0; agent < 6; ++agent) {
            page += fmt::format("| agent{} | {} |\n", agent, prose.sentence(5));
            bench.write(fmt::format("{}agent{}.md", folder, agent),
                        fmt::format("# Agent\n\n## Purpose\n{}\n\n## Instructions\n{}\n",
                                    prose.sentence(10), prose.sentence(150)));
        }
        page += "\n## Goals\n";
        for (int goal = 0; goal < 6; ++goal) {
            page += fmt::format("- [{}] {}\n", goal % 3 == 0 ? 'x' : ' ', prose.sentence(8));
        }
        bench.write(folder + "SQUAD.md", page);
        for (int file = 0; file < 20; ++file) {
            std::string text = "# Notes\n";
            while (text.size() < 3950) {
                text += fmt::format("\n---\n_Added: 2026-{:02}-{:02}_\n\n{}\n", 1 + file % 12,
                                    1 + text.size() / 500, prose.sentence(24));
            }
            bench.write(fmt::format(".agents/memory/squad{}/agent{}/{}.md", squad, file / 3,
                                    std::array{"state", "learnings", "feedback"}[file % 3]),
                        text);
        }
    }
}

// All within the last four weeks, so that every one is counted.
void add_commits(Bench& bench, int count) {
    std::string stream;
    for (int commit = 0; commit < count; ++commit) {
        const std::string subject =
            commit % 2 == 0 ? fmt::format("feat(squad{}): change {}", commit % 10, commit)
                            : fmt::format("Change {}", commit);
        stream += fmt::format(
            "commit refs/heads/main\ncommitter A <a@example.com> {} +0000\ndata {}\n{}\nM 100644 "
            "inline src/part{}/file{}\ndata <<END\n{}\nEND\n",
            now_ms() / 1000 - std::int64_t{count - commit} * 28 * 86'400 / count, subject.size(),
            subject, commit % 13, commit % 101, commit);
    }
    bench.write(bench.root / "stream", stream);
    bench.shell("git init -qb main && git fast-import --quiet < ../stream");
}

}  // namespace

static void bench_squads() {
    Bench bench;
    add_squads(bench, 10);
    add_commits(bench, 200);
    bench.squads({"run", "squad0", "--echo"});
    bench.against_node("`status`: 10 squads, 60 agents, 200 memory files",
                       bench.product({"status"}), 0.45);
    bench.against_node("`context`, the same", bench.product({"context"}), 0.45);
    bench.against_node("`goal list`, the same", bench.product({"goal", "list"}), 0.45);
    Bench::Command learn = bench.product({"learn", "An insight", "-s", "squad1"});
    learn.before = [&] {
        bench.write(".agents/memory/squad1/shared/learnings.md",
                    bench.read(".agents/memory/squad1/agent0/learnings.md"));
    };
    bench.against_node("`learn`, the same", learn, 0.45);

    bench.shell("rm -r .git");
    add_commits(bench, 10'000);
    Bench::Command dash = bench.product({"dash"});
    bench.against_node("`dash`: 10,000 commits in the last 30 days", dash, 2);
    dash.before = [&] { fs::remove_all(bench.home / ".cache"); };
    bench.against_node("The same, with an empty cache", dash, std::nullopt, 3);
}

static void bench_memory() {
    Bench bench;
    add_squads(bench, 100);
    Bench::Command query =
        bench.product({"memory", "query",
                       fmt::format("What did {} do about the {} of {}?", Prose::word(20),
                                   Prose::word(300), Prose::word(4000))});
    const double small = bench.against_node("`memory query`: 2,000 files, 8 MB", query, 1);
    Bench::Command edited = query;
    edited.before = [&] {
        bench.shell("echo '- A new note' >> .agents/memory/squad7/agent1/state.md");
    };
    bench.against_node("The same, after one edit", edited, 1.5);
    edited.before = [&] { fs::remove_all(bench.home / ".cache"); };
    bench.against_node("The same, with an empty cache", edited, std::nullopt, 3);

    add_squads(bench, 1000);
    const double large = bench.time({query}, 9)[0];
    report("`memory query`: 20,000 files, 80 MB",
           fmt::format("{:.0f} ms; 2,000 take {:.1f} ms", large, small), large / small, "x",
           std::nullopt);
}

static void bench_recall() {
    Bench bench;
    const RecallSet set(bench);
    for (const RecallSet::Half half : {RecallSet::Half::HeldOut, RecallSet::Half::Tuning}) {
        report(fmt::format("Recall at 10, on the {} half",
                           half == RecallSet::Half::HeldOut ? "held-out" : "tuning"),
               fmt::format("plain BM25 has {:.2f}", set.recall(half, set.plain_bm25())),
               set.recall(half, set.product()), "", std::nullopt);
    }
}

const Group squads_group("squads", bench_squads);
const Group memory_group("memory", bench_memory);
const Group recall_group("recall", bench_recall);

}  // namespace squads::testing
