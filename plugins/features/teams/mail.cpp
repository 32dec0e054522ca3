#include "mail.hpp"

#include <fmt/format.h>

#include <squads/support/format.hpp>
#include <squads/support/text.hpp>

namespace squads::teams {
namespace {

std::string party_named(const Crew& crew, const std::string& name) {
    if (name == lead_name) {
        return name;
    }
    const TaskReport* task = crew.find_task(name);
    return task != nullptr ? task->task : crew.teammate(name).task;
}

Reply send_to(const Crew& crew, const Row& recipients, std::string_view text) {
    if (trim(text).empty()) {
        throw invalid("usage", "the message is empty");
    }
    std::vector<Message> sent;
    for (const std::string& recipient : recipients) {
        sent.push_back(crew.post(recipient, std::string(trim(text))));
    }
    return crew.noting_revival(
        {.data = {{"id", crew.id()}, {"messages", sent}},
         .view = {view::text(fmt::format("Queued for {}.", fmt::join(recipients, ", "))),
                  view::note("See it arrive, and any answer: squads team inbox")}});
}

// A swarm's planner is at work too, and is no teammate.
Row audience(const Crew& crew, bool only_at_work) {
    Row names;
    for (const TaskReport& part : crew.report().results) {
        const bool running = part.status == TaskStatus::Running;
        if (part.teammate
                ? is_present(part) && (!only_at_work || running || crew.work_of(part) != nullptr)
                : running && !part.owner) {
            names.push_back(part.task);
        }
    }
    return names;
}

Error nobody_there() {
    return invalid("unknown_teammate", "the team has nobody to tell",
                   "Add a teammate with `squads team spawn NAME`.");
}

void add_messages(View& shown, const std::vector<Message>& messages) {
    for (const Message& message : messages) {
        const std::string status = fmt::format("  {}{}{}", name_of(message.status),
                                               message.reason.empty() ? "" : ": ", message.reason);
        const bool is_mail = message.kind == MessageKind::Mail;
        shown.push_back(view::note(printable_line(
            fmt::format("{}  {}{}{}{}", format_local_time(message.at, "%H:%M:%S"), message.from,
                        is_mail ? " → " : ": ", message.to, is_mail ? status : ""))));
        // Indented, so that no line of it can pass for another message's heading.
        shown.push_back(view::text("  " + replace_all(message.text, "\n", "\n  ")));
    }
}

}  // namespace

Reply send_direct(const Host& host, const TeamRequest& request) {
    const Crew crew = Crew::to_change(host, request.team,
                                      request.name.substr(request.name.starts_with('#') ? 1 : 0));
    return send_to(crew, {party_named(crew, request.name)}, request.message);
}

Reply broadcast(const Host& host, const TeamRequest& request) {
    const Crew crew = Crew::to_change(host, request.team);
    const Row everyone = audience(crew, false);
    return everyone.empty() ? throw nobody_there() : send_to(crew, everyone, request.message);
}

Reply send_loosely(const Host& host, const TeamRequest& request) {
    const Crew crew = Crew::to_change(host, request.team);
    const std::string_view text = trim(request.message);
    const std::string_view word = text.substr(0, text.find_first_of(" \t\n"));
    const std::string name(word.substr(0, word.find_last_not_of(":,") + 1));
    if (name.starts_with('@') || crew.find_teammate(name) != nullptr) {
        return send_to(crew, {crew.teammate(name).task}, text.substr(word.size()));
    }
    const Row everyone = audience(crew, false);
    const Row at_work = everyone.size() == 1 ? everyone : audience(crew, true);
    if (everyone.empty()) {
        throw nobody_there();
    }
    if (at_work.empty()) {
        throw invalid("ambiguous", "nobody is at work, and the message begins with no name",
                      fmt::format("Begin it with one of {}, or use `squads team broadcast`.",
                                  fmt::join(everyone, ", ")));
    }
    return send_to(crew, at_work, text);
}

Reply show_inbox(const Host& host, const TeamRequest& request) {
    const Crew crew = Crew::latest(host, request.team);
    const auto read = [&](MessageKind kind, const std::string& party) {
        return host.get<std::vector<Message>>("journal.messages",
                                              MessageFilter{crew.id(), kind, party, request.limit});
    };
    const auto messages =
        read(MessageKind::Mail, request.name.empty() ? "" : party_named(crew, request.name));
    const auto notes = read(MessageKind::Note, "");
    Reply reply{.data = {{"id", crew.id()}, {"messages", messages}, {"notes", notes}},
                .view = {messages.empty() ? view::text("There are no messages.")
                                          : view::heading("Messages")}};
    add_messages(reply.view, messages);
    if (!notes.empty()) {
        reply.view.push_back(view::heading("Shared notes"));
        add_messages(reply.view, notes);
    }
    return reply;
}

}  // namespace squads::teams
