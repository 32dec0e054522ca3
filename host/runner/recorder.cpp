#include "runner/recorder.hpp"

#include <squads/support/format.hpp>

#include "journal/report.hpp"

namespace squads::runner {

Recorder::Recorder(journal::Journal& journal, journal::Snapshot& snapshot, const Plan& plan,
                   Observer observer)
    : journal_(journal),
      snapshot_(snapshot),
      plan_(plan),
      observer_(std::move(observer)),
      last_attempts_(snapshot.tasks.size()),
      clock_origin_(steady_ms() - snapshot.run.duration_ms),
      exported_events_(snapshot.run.folder() + "/events.jsonl") {
    for (size_t position = 0; position < snapshot.attempts.size(); ++position) {
        const journal::AttemptRecord& attempt = snapshot.attempts[position];
        last_attempts_[attempt.task] = position;
        size_t& latest = last_attempts_by_.emplace(attempt.teammate, position).first->second;
        latest = snapshot.attempts[latest].started_at <= attempt.started_at ? position : latest;
    }
    // The export of an old run may have been tidied away.
    if (snapshot.last_sequence > 0 && !is_file(exported_events_.path())) {
        export_events(journal.events(snapshot.run.number, 0, snapshot.last_sequence));
    }
}

const journal::AttemptRecord* Recorder::last_attempt_by(const std::string& teammate) const {
    const auto found = last_attempts_by_.find(teammate);
    return found == last_attempts_by_.end() ? nullptr : &snapshot_.attempts[found->second];
}

journal::TaskRecord& Recorder::amend(engine::TaskId task) {
    last_attempts_.resize(snapshot_.tasks.size());
    changes_.amendments[task] = to_text(plan_.tasks[task]);
    return change_task(task);
}

const journal::AttemptRecord* Recorder::last_attempt(engine::TaskId task) const {
    const std::optional<size_t>& position = last_attempts_[task];
    return position ? &snapshot_.attempts[*position] : nullptr;
}

journal::TaskRecord& Recorder::change_task(engine::TaskId task) {
    changes_.tasks.insert(task);
    return snapshot_.tasks[task];
}

journal::AttemptRecord& Recorder::change_attempt(engine::TaskId task) {
    const size_t position = last_attempts_[task].value();
    changes_.attempts.insert(position);
    return snapshot_.attempts[position];
}

void Recorder::set_spend(engine::TaskId task, const Meter& meter) {
    journal::AttemptRecord& record = change_attempt(task);
    record.spend = meter.total();
    for (const auto& [model, now] : meter.bill()) {
        const journal::Consumption before = std::exchange(record.bill[model], now);
        if (now != before) {
            changes_.usage.push_back({last_attempts_[task].value(),
                                      record.conversation,
                                      model,
                                      {now.calls - before.calls, now.cost - before.cost,
                                       Tokens(now.tokens).add(before.tokens, -1)}});
        }
    }
}

void Recorder::note_limit(const std::string& backend, const Failure& failure) {
    changes_.limits.push_back({backend, now_ms(), failure.resets_at, failure.message});
}

void Recorder::add_attempt(journal::AttemptRecord attempt) {
    last_attempts_[attempt.task] = last_attempts_by_[attempt.teammate] = snapshot_.attempts.size();
    changes_.attempts.insert(snapshot_.attempts.size());
    snapshot_.attempts.push_back(std::move(attempt));
}

void Recorder::add_receipt(engine::TaskId task, Receipt receipt) {
    journal::TaskRecord& record = change_task(task);
    if (record.receipt && record.receipt->commit) {
        std::set tests(receipt.changed_tests.begin(), receipt.changed_tests.end());
        tests.insert(record.receipt->changed_tests.begin(), record.receipt->changed_tests.end());
        receipt.changed_tests.assign(tests.begin(), tests.end());
        receipt.commit = receipt.commit ? receipt.commit : record.receipt->commit;
    }
    receipt.backend = record.backend;
    receipt.model = record.model;
    record.receipt = std::move(receipt);
}

void Recorder::add_event(std::string task, std::string_view type, Json data) {
    changes_.events.push_back(
        {++snapshot_.last_sequence, now_ms(), std::move(task), std::string(type), std::move(data)});
}

void Recorder::settle_message(engine::MessageId message, MessageStatus status, std::string reason) {
    changes_.messages.push_back({message, status, std::move(reason)});
}

bool Recorder::is_commit_due() const {
    constexpr size_t most_events = 1000;
    return changes_.durable || changes_.events.size() >= most_events;
}

void Recorder::commit() {
    if (changes_.tasks.empty() && changes_.attempts.empty() && changes_.events.empty() &&
        changes_.messages.empty()) {
        return;
    }
    snapshot_.run.duration_ms = steady_ms() - clock_origin_;
    journal_.commit(snapshot_, changes_);
    const journal::Changes committed = std::exchange(changes_, {});
    observer_(committed.events);
    export_events(committed.events);
}

void Recorder::export_events(const std::vector<journal::EventRecord>& events) {
    std::string lines;
    for (const journal::EventRecord& event : events) {
        lines += journal::export_event(event) + "\n";
    }
    exported_events_.append(lines);
}

void Recorder::close(RunStatus status) {
    snapshot_.run.status = status;
    add_event("", "ended", {{"status", status}});
    need_durability();
    commit();
    make_folders(snapshot_.run.folder());
    replace_file(snapshot_.run.folder() + "/summary.json",
                 to_text(journal::report_of(snapshot_), 2) + "\n");
}

}  // namespace squads::runner
