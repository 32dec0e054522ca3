// These run on the runner's thread, which fixes the sender of whatever they post.
#include <fmt/format.h>

#include <map>

#include "toolbox.hpp"
#include "wording.hpp"

namespace squads::mcp {
namespace {

constexpr size_t usual_message_count = 20;

struct Desk {
    const Host& host;
    const DeskRequest& seat;

    RunReport run() const { return host.get<RunReport>("journal.run", {{"id", seat.run}}); }

    std::vector<Message> messages(MessageKind kind, const std::string& party, size_t most) const {
        return host.get<std::vector<Message>>("journal.messages",
                                              MessageFilter{seat.run, kind, party, most});
    }

    Message post(MessageKind kind, const std::string& to, const std::string& text) const {
        return host.get<Message>("engine.post", PostRequest{seat.run, kind, to, text});
    }
};

std::string list_board(const Desk& desk, const Json&) {
    return fmt::format("You are {}, on task {}.\n{}", desk.seat.agent, desk.seat.task,
                       describe_board(desk.run()));
}

std::string show_on_board(const Desk& desk, const Json& arguments) {
    return describe_task(desk.host, desk.run(), arguments["task"]);
}

std::string add_to_board(const Desk& desk, const Json& arguments) {
    Json request = arguments;
    request["team"] = desk.seat.run;
    const Json added = desk.host.call("teams.task_add", request).data;
    return fmt::format("Added task {}.", added.at("task").get<std::string>());
}

std::string send_mail(const Desk& desk, const Json& arguments) {
    const Message sent = desk.post(MessageKind::Mail, arguments["to"], arguments["message"]);
    if (sent.status == MessageStatus::Undeliverable) {
        throw failed("undeliverable", "the message was not delivered: " + sent.reason);
    }
    return fmt::format("Sent to {}. Go on with your work: an answer reaches you by itself.",
                       sent.to);
}

std::string read_mail(const Desk& desk, const Json& arguments) {
    const size_t most = arguments.value("limit", usual_message_count);
    std::map<std::int64_t, Message> by_id;
    for (const std::string& party : {desk.seat.agent, desk.seat.task}) {
        for (const Message& message : desk.messages(MessageKind::Mail, party, most)) {
            by_id[message.id] = message;
        }
    }
    std::vector<Message> messages;
    for (auto& [id, message] : by_id) {
        messages.push_back(std::move(message));
    }
    return messages.empty() ? "You have no messages." : describe_messages(messages, most);
}

std::string share_knowledge(const Desk& desk, const Json& arguments) {
    desk.post(MessageKind::Note, arguments["kind"], arguments["text"]);
    return "Shared with the team.";
}

std::string read_knowledge(const Desk& desk, const Json& arguments) {
    const size_t most = arguments.value("limit", usual_message_count);
    const std::vector<Message> notes = desk.messages(MessageKind::Note, "", most);
    return notes.empty() ? "Nothing has been shared yet." : describe_messages(notes, most);
}

std::string search_from_desk(const Desk& desk, const Json& arguments) {
    return search_memory(desk.host, arguments);
}

std::string learn_at_desk(const Desk& desk, const Json& arguments) {
    Json request = arguments;
    request["context"] = fmt::format("{} in {}", desk.seat.agent, desk.seat.run);
    return learn(desk.host, request);
}

}  // namespace

Server agent_server(const Host& host, const DeskRequest& desk) {
    static const std::vector<Tool> tools = with_memory_tools(
#include "agent_tools.json.inc"
    );
    static const std::map<std::string, std::string (*)(const Desk&, const Json&)> handlers{
        {"board_list", list_board},         {"board_show", show_on_board},
        {"board_add", add_to_board},        {"mail_send", send_mail},
        {"mail_read", read_mail},           {"knowledge_share", share_knowledge},
        {"knowledge_read", read_knowledge}, {"memory_search", search_from_desk},
        {"memory_learn", learn_at_desk}};
    return {
#include "agent.md.inc"
        , tools, [&](const std::string& tool, const Json& arguments) {
            return handlers.at(tool)({host, desk}, arguments);
        }};
}

Server empty_server() {
    static const std::vector<Tool> none;
    return {"An agent of a run has started this server, so it offers no tools.", none, {}};
}

}  // namespace squads::mcp
