#include <fmt/format.h>

#include <map>
#include <squads/support/format.hpp>

#include "modify.hpp"
#include "toolbox.hpp"
#include "wording.hpp"

namespace squads::mcp {
namespace {

constexpr size_t lead_message_count = 10;

// A dry run that is given no budget has the configured one.
void require_configured_budget(const Host& host, Json request) {
    const double wanted = request["budget"];
    request.erase("budget");
    request["dryRun"] = true;
    const double configured = host.call("teams.swarm", request).data.at("budgetUsd");
    if (wanted > configured) {
        throw invalid("budget",
                      "the budget cannot be above the configured " + format_usd(configured),
                      "Only the user can raise it, as `team.budget` in config.yaml.");
    }
}

std::string start_squad(const Host& host, const Json& arguments) {
    Json request = arguments;
    request.erase("tasks");
    request.update({{"detach", true}, {"yes", !arguments.value("confirm", false)}});
    if (!arguments.value("tasks", Json()).empty()) {
        request["plan"] = {{"tasks", arguments["tasks"]}};
    }
    if (request.contains("budget")) {
        require_configured_budget(host, request);
    }
    const std::string id = host.call("teams.swarm", request).data.at("id");
    return fmt::format("Started {}\nIt goes on in the background. {}", id,
                       request["yes"] == true ? "squad_status tells where it stands."
                                              : "Its plan will wait for the user's approval.");
}

std::string squad_status(const Host& host, const Json& arguments) {
    const std::string named = arguments.value("run", "");
    if (named.empty() && host.call("journal.runs", {{"limit", 1}}).data.empty()) {
        return "This project has no runs yet.";
    }
    const RunReport run = run_meant(host, named);
    if (const std::string task = arguments.value("task", ""); !task.empty()) {
        return describe_heading(run) + describe_task(host, run, task);
    }
    std::string text = describe_board(run);
    const auto mail = host.get<std::vector<Message>>(
        "journal.messages",
        MessageFilter{run.id, MessageKind::Mail, lead_name, lead_message_count});
    text += mail.empty() ? "" : "Messages:\n" + describe_messages(mail, lead_message_count);
    for (const RunReport& other : running_runs(host)) {
        text += other.id == run.id ? "" : "Also: " + describe_heading(other);
    }
    return text;
}

// The run that is named, else the newest running one that has such a task or teammate. It reads
// no whole board on the way, so that a message is as quick on a large one.
RunReport run_to_tell(const Host& host, const std::string& named, const std::string& recipient) {
    const std::vector<RunReport> runs =
        named.empty()
            ? running_runs(host)
            : host.get<std::vector<RunReport>>("journal.runs", {{"prefix", named}, {"limit", 2}});
    if (runs.size() == 1) {
        return runs.front();
    }
    for (const RunReport& run : named.empty() ? runs : std::vector<RunReport>()) {
        const auto roster =
            host.get<RunReport>("journal.roster", {{"id", run.id}, {"task", recipient}});
        if (std::ranges::count(roster.results, recipient, &TaskReport::task) > 0) {
            return run;
        }
    }
    return run_meant(host, named);
}

std::string squad_message(const Host& host, const Json& arguments) {
    const std::string named = arguments.value("run", "");
    const std::string to = arguments.value("to", "");
    const std::string message = arguments["message"];
    if (to.empty()) {
        return text_of(host.call("teams.broadcast", {{"team", named}, {"message", message}}));
    }
    const RunReport run = run_to_tell(host, named, to);
    return text_of(
        run.team ? host.call("teams.dm", {{"team", run.id}, {"name", to}, {"message", message}})
                 : host.call("runs.steer", {{"run", run.id}, {"task", to}, {"message", message}}));
}

// goal_set is goals.set, and so on.
std::string call_goals(const Host& host, const std::string& tool, Json request) {
    if (request.contains("index")) {
        request["index"] = to_text(request["index"]);
    }
    return text_of(host.call("goals." + tool.substr(tool.find('_') + 1), request));
}

}  // namespace

Server user_server(const Host& host) {
    static const std::vector<Tool> tools = with_memory_tools(
#include "user_tools.json.inc"
    );
    static const std::map<std::string, std::string (*)(const Host&, const Json&)> handlers{
        {"squad", start_squad},           {"squad_status", squad_status},
        {"squad_message", squad_message}, {"squad_modify", modify},
        {"memory_search", search_memory}, {"memory_learn", learn}};
    return {
#include "user.md.inc"
        , tools, [&](const std::string& tool, const Json& arguments) {
            return tool.starts_with("goal_") ? call_goals(host, tool, arguments)
                                             : handlers.at(tool)(host, arguments);
        }};
}

}  // namespace squads::mcp
