#include <fmt/format.h>

#include <squads/plugin.hpp>
#include <squads/support/format.hpp>

#include "extraction.hpp"
#include "sources.hpp"

namespace squads::conversations {
namespace {

struct SearchRequest {
    std::string text;
    std::string role;
    std::optional<Importance> importance;
    size_t limit = 10;
    bool all = false;
    SQUADS_FIELDS(text, role, importance, limit, all)
};

Reply search(const Host& host, const SearchRequest& request) {
    if (trim(request.text).empty()) {
        throw invalid("usage", "the query is empty");
    }
    Filter filter;
    filter.text = request.text;
    filter.project = request.all ? "" : host.places().project.string();
    filter.role = request.role;
    filter.importance = request.importance;
    filter.limit = request.limit;
    Archive archive(host);
    read_transcripts(archive, filter.project);
    ask_bridge(archive, filter);
    const std::vector<Message> found = archive.find(filter);
    Reply reply;
    reply.data["results"] = found;
    for (const Message& message : found) {
        Row facts{message.role, format_local_time(message.at, "%F %R"),
                  message.importance == Importance::High ? "important" : "",
                  message.session.substr(0, 13), request.all ? message.folder : ""};
        std::erase(facts, "");
        reply.view.push_back(view::text(clip(message.snippet, 400)));
        reply.view.push_back(view::note(fmt::format("  └ {}", fmt::join(facts, " · "))));
    }
    if (found.empty()) {
        reply.view.push_back(view::text("No message has all of those words."));
        reply.view.push_back(view::note("`squads memory query` searches the squads' notes."));
    }
    return reply;
}

Reply capture(const Host& host, const Capture& request) {
    return {.data = Archive(host).add_all(request.messages)};
}

Reply find_messages(const Host& host, const Filter& filter) {
    Archive archive(host);
    Filter placed = filter;
    placed.project = archive.project_of(filter.project);
    return {.data = archive.find(placed)};
}

void declare(Plugin& plugin) {
    using enum ArgumentType;
    plugin.operation({"conversations.search",
                      "",
                      "memory search",
                      "Memory",
                      "Search what was said to and by your assistants",
                      R"(squads memory search "flaky login" -r user)",
                      {{"text", "", Words, "QUERY", "Words that a message must all have", true},
                       {.name = "role",
                        .flags = "-r,--role",
                        .help = "Only these",
                        .choices = {"user", "assistant", "thinking"}},
                       {.name = "importance",
                        .flags = "-i,--importance",
                        .help = "Only these",
                        .choices = {"low", "normal", "high"}},
                       {"limit", "-l,-n,--limit", Count, "N", "How many (usually 10; 0 is all)"},
                       {"all", "--all", Flag, "", "In every project"}}},
                     search);
    plugin.operation(
        {"conversations.extract",
         "",
         "memory extract",
         "Memory",
         "Make learnings of this project's recent conversations",
         "squads memory extract --hours 48 --dry-run",
         {{"hours", "-h,--hours", Amount, "N", "How far to look back (usually 24)"},
          {"session", "-s,--session", Text, "ID", "Only this one, however old; a prefix will do"},
          {"dryRun", "-d,--dry-run", Flag, "", "List what would be sent"},
          {"local", "--local", Flag, "", "Make learnings though mem0 is configured"},
          {"backend", "--backend", Text, "", "The assistant that reads them"},
          {"model", "--model", Text, "", "Usually the tier haiku"},
          {"budget", "--budget", Amount, "USD", "The most to spend (usually 1)"}}},
        extract);
    plugin.operation({keep_operation}, keep_learnings);
    plugin.operation({"conversations.capture"}, capture);
    plugin.operation({"conversations.find"}, find_messages);
}

}  // namespace
}  // namespace squads::conversations

SQUADS_PLUGIN(plugin, "conversations", "feature", SQUADS_VERSION,
              "Searches conversations, and makes learnings of them") {
    squads::conversations::declare(plugin);
}
