// Messages and notes. Each is in the journal before anything is done with it.
#include <fmt/format.h>

#include "runner/mentions.hpp"
#include "runner/prompt.hpp"
#include "runner/runner.hpp"

namespace squads::runner {

void Runner::read_inbox() {
    for (Message& message : journal_.queued_messages(run_.snapshot.run.number, last_read_)) {
        last_read_ = message.id;
        switch (message.kind) {
            case MessageKind::Mail:
                sort_mail(message);
                break;
            case MessageKind::Note:
                recorder_.settle_message(message.id, MessageStatus::Delivered);
                recorder_.add_event(message.from, "note",
                                    Notice{message.to + ": " + clip(message.text, 4000)});
                notes_.push_back(std::move(message));
                break;
            case MessageKind::Orders:
                orders_.push_back(std::move(message));
                break;
            case MessageKind::Cancel:
                recorder_.settle_message(message.id, MessageStatus::Delivered);
                step(event::Halt{RunStatus::Cancelled});
                break;
        }
    }
}

void Runner::sort_mail(const Message& message) {
    const auto addressee = positions_.find(message.to);
    const int most_hops = run_.plan.team ? run_.plan.team->health.hops : Health().hops;
    if (addressee == positions_.end()) {
        const bool to_lead = message.to == lead_name;
        settle_mail(message, to_lead ? MessageStatus::Delivered : MessageStatus::Undeliverable,
                    to_lead ? "" : "there is nobody of that name");
    } else if (const auto sender = positions_.find(message.from);
               sender != positions_.end() && run_.plan.tasks[sender->second].plans_first) {
        settle_mail(message, MessageStatus::Undeliverable,
                    "until its plan is approved, its sender can write only to the lead");
    } else if (most_hops > 0 && message.hops > most_hops) {
        const std::string reason =
            fmt::format("agents have answered one another {} times in a row", most_hops);
        recorder_.add_event(message.from, "health",
                            Notice{reason + ", so its message was stopped"});
        settle_mail(message, MessageStatus::Undeliverable, reason);
    } else {
        mail_[message.id] = message;
        const TaskStatus status = run_.snapshot.tasks[addressee->second].status;
        if (run_.plan.team && status != TaskStatus::Completed) {
            settle_mail(message, MessageStatus::Queued, "");
        }
        step(event::Posted{message.id, addressee->second});
    }
}

void Runner::settle_mail(const Message& message, MessageStatus status, const std::string& reason) {
    if (status != MessageStatus::Queued) {
        recorder_.settle_message(message.id, status, reason);
    }
    recorder_.add_event(message.to, "message",
                        {{"id", message.id},
                         {"from", message.from},
                         {"to", message.to},
                         {"status", status},
                         {"text", clip(message.text, 4000)}});
}

void Runner::perform(const effect::Settled& settled) {
    const Message message = std::move(mail_.extract(settled.message).mapped());
    settle_mail(
        message, settled.status,
        settled.status == MessageStatus::Delivered ? "" : message.to + " had finished or left");
}

std::string Runner::hand_over(TaskId task, engine::MessageId id) {
    const Message& message = mail_.at(id);
    std::map<std::string, int>& hops = shifts_.at(task).hops;
    if (message.from == lead_name) {
        hops.clear();
        shifts_.at(task).owes_reply = run_.plan.tasks[task].part == Part::Teammate;
    }
    hops[message.from] = message.hops;
    return message_prompt(message);
}

void Runner::perform(const effect::Deliver& deliver) {
    if (const auto found = attempts_.find(deliver.task); found != attempts_.end()) {
        const Message& message = mail_.at(deliver.message);
        const std::string framed = hand_over(deliver.task, deliver.message);
        found->second->steer({deliver.message, message.from == lead_name ? message.text : framed});
        touch(deliver.task);
    } else if (const auto shift = shifts_.find(deliver.task); shift != shifts_.end()) {
        shift->second.riding.push_back(deliver.message);
    }
}

Message Runner::post(Message message) {
    message.text = clip(message.text, max_message_bytes);
    message.id = journal_.add_message(run_.snapshot.run.number, message);
    recorder_.need_durability();
    read_inbox();
    return message;
}

// One who has a task has its own reasons to write, so only a reply to the sender lengthens a chain.
Message Runner::post_as(TaskId task, MessageKind kind, const std::string& to,
                        const std::string& text) {
    Shift& shift = shifts_.at(task);
    shift.owes_reply &= to != lead_name;
    int hops = 0;
    for (const auto& [sender, count] : shift.hops) {
        hops = sender == to || shift.teammate == task ? std::max(hops, count) : hops;
    }
    return post({.kind = kind,
                 .from = name_of(shift.teammate.value_or(task)),
                 .to = to,
                 .text = text,
                 .hops = hops + 1});
}

// Outside a team, only a mention of an agent that can still be told anything is one.
void Runner::route_speech(TaskId task, std::string_view text) {
    const TaskId speaker = shifts_.at(task).teammate.value_or(task);
    for (Mention& mention : find_mentions(text)) {
        auto named = positions_.find(mention.to);
        named = named != positions_.end() ? named : positions_.find(fold_case(mention.to));
        const bool is_mail = mention.kind == MessageKind::Mail;
        const bool is_known = is_mail && named != positions_.end();
        if (is_known ? named->second == speaker || named->second == task ||
                           !run_.plan.tasks[named->second].command.empty()
                     : !run_.plan.team) {
            continue;
        }
        post_as(task, mention.kind, is_known ? named->first : fold_case(mention.to), mention.text);
    }
}

// The latest that fit, less those that its conversation has had.
std::string Runner::notes_for(TaskId listener, bool remembers) {
    if (notes_.empty()) {
        return {};
    }
    constexpr size_t most_bytes = 16 << 10;
    const size_t seen = std::exchange(notes_seen_[listener], notes_.size());
    std::string lines;
    for (size_t at = notes_.size(); at-- > (remembers ? seen : 0) && lines.size() < most_bytes;) {
        const Message& note = notes_[at];
        if (!remembers || note.from != name_of(listener)) {
            lines.insert(0, fmt::format("- {} ({}): {}\n", note.to, note.from,
                                        clip(one_line(note.text), 2000)));
        }
    }
    return lines.empty() ? "" : notes_prompt(lines);
}

// One whose plan is not approved must not have others carry it out.
Row Runner::add_as(TaskId task, std::vector<Order> orders) {
    const int generation = generations_[name_of(task)] + 1;
    if (const int most = run_.plan.team->health.hops; most > 0 && generation > most) {
        throw invalid("limit",
                      fmt::format("{} tasks in a row have each been added by the one before", most),
                      "Ask the lead to add it.");
    }
    for (Order& order : orders) {
        const auto is_plain = [](const PlanTask& added) {
            return added.part == Part::Board && added.command.empty() && added.check.empty();
        };
        if (order.verb != Verb::Add || !std::ranges::all_of(order.tasks, is_plain)) {
            throw invalid("forbidden",
                          "an agent can add a task to the board, and give no other order");
        }
        for (PlanTask& added : order.tasks) {
            added.paused |= run_.plan.tasks[task].plans_first;
        }
    }
    Row names = obey(orders, false);
    for (const std::string& name : names) {
        generations_[name] = generation;
    }
    recorder_.commit();
    return names;
}

// The plugin gets a session in which it can act only as this agent.
std::string Runner::serve_desk(TaskId task, std::string_view line) {
    if (!attempts_.contains(task)) {
        return {};
    }
    const std::unique_ptr<loader::Session> session = session_.branch();
    const journal::RunRecord& record = run_.snapshot.run;
    session->offer<PostRequest>("engine.post", [&](const PostRequest& request) {
        journal_.check_post(record.number, request);
        return post_as(task, request.kind, request.to, request.text);
    });
    session->offer<OrderRequest>(
        "engine.order", [&](const OrderRequest& request) { return add_as(task, request.orders); });
    Call call = run_.plan.team.value().desk.value();
    call.request.update(DeskRequest{record.id, name_of(task),
                                    name_of(shifts_.at(task).teammate.value_or(task)),
                                    std::string(line)});
    std::string reply;
    try {
        recorder_.commit();
        reply = session->call(call.operation, call.request).data.get<std::string>();
    } catch (const std::exception& trouble) {
        recorder_.add_event(name_of(task), Notice::type, Notice{trouble.what()});
    }
    settle();
    return reply;
}

}  // namespace squads::runner
