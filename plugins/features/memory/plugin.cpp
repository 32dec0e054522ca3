#include <squads/plugin.hpp>
#include <squads/squad.hpp>

#include "browsing.hpp"
#include "feedback.hpp"
#include "learnings.hpp"
#include "loop.hpp"
#include "sync.hpp"

namespace squads::memory {
namespace {

using enum ArgumentType;

constexpr const char* group = "Memory";

Argument words(const char* name, const char* help) {
    return {.name = "text", .type = Words, .value_name = name, .help = help, .required = true};
}

Argument limit(int usual) {
    return {"limit", "-n,--limit", Count, "N",
            "How many (usually " + std::to_string(usual) + "; 0 is all)"};
}

Argument category(const char* flags, const char* help) {
    return {.name = "category",
            .flags = flags,
            .help = help,
            .choices = {"success", "failure", "pattern", "tip"}};
}

void declare_memory(Plugin& plugin) {
    const Argument agent{"agent", "-a,--agent", Text, "", "Only this agent's"};
    const Argument type{"type", "-t,--type", Text, "", "Only files of this type, such as state"};
    plugin.operation(
        {"memory.query",
         "",
         "memory query",
         group,
         "Find the notes that best answer a query",
         R"(squads memory query "why is the build slow" -s engineering)",
         {words("QUERY", "Keywords or a question"), squad_option(), agent, type, limit(10)}},
        query_memory);
    plugin.operation({"memory.show",
                      "",
                      "memory show",
                      group,
                      "Show a squad's memory",
                      "squads memory show engineering",
                      {squad_argument(true), agent, type},
                      {"memory read"}},
                     show_memory);
    plugin.operation({"memory.list",
                      "",
                      "memory list",
                      group,
                      "List the memory files",
                      "squads memory list",
                      {squad_argument(false)}},
                     list_memory);
    plugin.operation({"memory.update",
                      "",
                      "memory update",
                      group,
                      "Add a note to an agent's memory",
                      R"(squads memory update engineering "Release is frozen" -t state)",
                      {squad_argument(true),
                       words("TEXT", "The note"),
                       {"agent", "-a,--agent", Text, "", "Whose memory (usually SQUAD-lead)"},
                       {.name = "type",
                        .flags = "-t,--type",
                        .help = "Which file (usually learnings)",
                        .choices = {"state", "learnings", "feedback", "output"}}},
                      {"memory write"}},
                     update_memory);
    plugin.operation({"memory.sync",
                      "",
                      "memory sync",
                      group,
                      "Merge the remote's memory, and commit memory alone",
                      "squads memory sync --push",
                      {{"push", "-p,--push", Flag, "", "Push it too"},
                       {"noPush", "--no-push", Flag, "", "Do not push (the default)"},
                       {"noPull", "--no-pull", Flag, "", "Do not fetch or merge"},
                       {"verbose", "-v,--verbose", Flag, "", "Name each file and commit"}}},
                     sync_memory);
    plugin.operation({"memory.merge",
                      "",
                      "memory merge",
                      group,
                      "Merge versions of a memory file by entries; git runs this",
                      "squads memory merge base.md ours.md theirs.md",
                      {{.name = "base", .help = "What both began from", .required = true},
                       {.name = "ours", .help = "It is replaced by the result", .required = true},
                       {.name = "theirs", .help = "The other side", .required = true}}},
                     merge_files);
    plugin.operation({"memory.overview"}, overview);
    plugin.operation({"memory.executions"}, logged_executions);
    plugin.operation({"memory.recall"}, recall);
    plugin.operation({"memory.absorb"}, absorb);
    plugin.operation({"memory.distil"}, distil);
}

void declare_learnings(Plugin& plugin) {
    plugin.operation({"learnings.add",
                      "",
                      "learn",
                      group,
                      "Keep an insight for later runs",
                      R"(squads learn "Warm the cache before timing" -s engineering -t perf)",
                      {words("INSIGHT", "What was found out"),
                       squad_option("Whose it is (usually `general`, which all squads see)"),
                       category("-c,--category", "Usually guessed"),
                       {"tags", "-t,--tags", Text, "A,B", "Usually guessed"},
                       {"context", "--context", Text, "TEXT", "Where it came up"}}},
                     learn);
    plugin.operation({"learnings.show",
                      "",
                      "learnings show",
                      group,
                      "Show the newest learnings",
                      "squads learnings show engineering --tag perf",
                      {squad_argument(false),
                       limit(10),
                       category("-c,--category", "Only these"),
                       {"tags", "--tag", Text, "TAG", "Only those with this tag"}},
                      {"learnings"}},
                     show_learnings);
    plugin.operation({"learnings.search",
                      "",
                      "learnings search",
                      group,
                      "Search all learnings",
                      "squads learnings search postgres",
                      {words("QUERY", "Keywords or a question"), squad_option(), limit(10)}},
                     search_learnings);
}

void declare_feedback(Plugin& plugin) {
    plugin.operation(
        {"feedback.add",
         "",
         "feedback add",
         group,
         "Rate a squad's work; its next run is told",
         R"(squads feedback add engineering 4 "Clear, but long" -l "Put the verdict first")",
         {squad_argument(true),
          {.name = "rating",
           .help = "5 is best",
           .required = true,
           .choices = {"1", "2", "3", "4", "5"}},
          {.name = "text", .help = "What you thought", .required = true},
          {"agent", "-a,--agent", Text, "", "Whose work (usually the first in the squad's table)"},
          {"learnings", "-l,--learning", List, "TEXT",
           "Keep this as a learning too; may be repeated"}}},
        add_feedback);
    plugin.operation({"feedback.show",
                      "",
                      "feedback show",
                      group,
                      "Show a squad's newest feedback",
                      "squads feedback show engineering -n 10",
                      {squad_argument(true), limit(5)}},
                     show_feedback);
    plugin.operation({"feedback.stats", "", "feedback stats", group,
                      "Show each squad's average rating and its trend", "squads feedback stats"},
                     feedback_stats);
}

}  // namespace
}  // namespace squads::memory

SQUADS_PLUGIN(plugin, "memory", "feature", SQUADS_VERSION,
              "Keeps, searches and shares what squads learn") {
    squads::memory::declare_memory(plugin);
    squads::memory::declare_learnings(plugin);
    squads::memory::declare_feedback(plugin);
}
