#include "cli/follow.hpp"

#include <sys/socket.h>

#include <squads/turn.hpp>

#include "cli/live_table.hpp"
#include "cli/progress.hpp"
#include "cli/questions.hpp"
#include "cli/summary.hpp"
#include "journal/report.hpp"
#include "runner/runner.hpp"

namespace squads::cli {
namespace {

using Events = std::span<const journal::EventRecord>;

bool is_log(const Follow& request) {
    return request.mode == FollowMode::Log || request.mode == FollowMode::History;
}

// Shows events in the way that the mode and the terminal call for.
class Display {
public:
    Display(runner::Loop& loop, const Follow& request, const Terminal* terminal,
            journal::Journal& journal, const journal::Snapshot& snapshot)
        : request_(request), terminal_(request.mode == FollowMode::Wait ? nullptr : terminal) {
        if (terminal_ != nullptr && terminal_->is_interactive() && !is_log(request_)) {
            questions_.emplace(loop, table_.emplace(loop, *terminal_, snapshot), journal, snapshot);
        }
    }

    bool shows_events() const { return terminal_ != nullptr; }
    bool shows_snapshot() const { return table_.has_value(); }

    bool is_attended() const { return questions_ && questions_->can_be_answered(); }

    void put_questions() {
        if (questions_) {
            questions_->update();
        }
    }

    void show(Events events) {
        if (table_) {
            table_->update(events);
        } else if (terminal_ != nullptr) {
            terminal_->write(is_log(request_) ? log_lines(*terminal_, events, request_.task)
                                              : progress_lines(*terminal_, events));
        }
    }

private:
    const Follow& request_;
    const Terminal* terminal_;
    std::optional<LiveTable> table_;
    std::optional<Questions> questions_;
};

// Follows another process's run by sequence number, woken by its runner after each commit.
class Onlooker {
public:
    Onlooker(journal::Journal& journal, journal::RunNumber run, const Follow& request,
             const Terminal* terminal)
        : journal_(journal), run_(run), display_(loop_, request, terminal, journal, snapshot_) {}

    void catch_up() {
        constexpr size_t batch = 1000;
        while (display_.shows_events()) {
            const std::vector<journal::EventRecord> events = journal_.events(run_, seen_, batch);
            display_.show(events);
            seen_ = events.empty() ? seen_ : events.back().sequence;
            if (events.size() < batch) {
                break;
            }
        }
        if (display_.shows_snapshot()) {
            snapshot_ = journal_.snapshot(run_);
            display_.put_questions();
        }
    }

    void follow_to_end() {
        while (journal_.claims().is_taken(run_)) {
            const Descriptor line = journal_.claims().connect(run_, display_.is_attended());
            // Without a line, the runner is between taking its lock and listening, or is leaving.
            const runner::Loop::Watch watch =
                line ? loop_.when_readable(line.get(), [&] { hear(line); })
                     : loop_.after(5, [this] { loop_.stop(); });
            catch_up();
            loop_.run();
        }
        catch_up();
    }

private:
    void hear(const Descriptor& line) {
        char bytes[4096];
        const ssize_t count = ::recv(line.get(), bytes, sizeof bytes, 0);
        if (count == 0 || (count < 0 && errno != EAGAIN)) {
            loop_.stop();
        }
        catch_up();
    }

    journal::Journal& journal_;
    journal::RunNumber run_;
    runner::Loop loop_;
    journal::Snapshot snapshot_;
    Display display_;
    std::int64_t seen_ = 0;
};

RunReport drive(runner::ClaimedRun run, const Follow& request, const loader::Session& session,
                runner::RunOperations& runs, const Terminal* terminal) {
    const auto backlog = terminal != nullptr ? terminal->write_behind() : nullptr;
    runner::Loop loop;
    Display display(loop, request, terminal, runs.journal(), run.snapshot);
    run.attended = display.is_attended();
    const std::optional<std::string> error =
        runner::drive(loop, session, runs.journal(), run, [&](Events events) {
            display.show(events);
            display.put_questions();
        });
    RunReport report = journal::report_of(run.snapshot);
    report.error = error;
    return report;
}

RunReport look_on(const Follow& request, runner::RunOperations& runs, const Terminal* terminal) {
    const journal::RunNumber run = runs.find(request.run).number;
    if (request.mode == FollowMode::History) {
        Onlooker(runs.journal(), run, request, terminal).catch_up();
    } else if (request.mode != FollowMode::Summary) {
        Onlooker(runs.journal(), run, request, terminal).follow_to_end();
    }
    return journal::report_of(runs.journal().snapshot(run));
}

}  // namespace

RunReport follow(const Follow& request, const loader::Session& session, runner::RunOperations& runs,
                 const Terminal* terminal) {
    RunReport report = request.mode == FollowMode::Drive
                           ? drive(runs.take(request.run), request, session, runs, terminal)
                           : look_on(request, runs, terminal);
    if (!is_log(request)) {
        report.edits = runner::find_edits(session, report);
    }
    if (terminal != nullptr && !is_log(request)) {
        const bool after_lines =
            !terminal->is_interactive() &&
            (request.mode == FollowMode::Drive || request.mode == FollowMode::Attach);
        terminal->write((after_lines ? "\n" : "") +
                        summary(*terminal, report, session.places().current));
    }
    return report;
}

Json document_of(const Follow& request, const RunReport& report, runner::RunOperations& runs) {
    Json document = report;
    if (is_log(request)) {
        Json& events = document["events"] = Json::array();
        for (const journal::EventRecord& event :
             runs.journal().events(runs.find(report.id).number, 0, INT64_MAX)) {
            if (request.task.empty() || request.task == event.task) {
                events.push_back(parse_json(journal::export_event(event)));
            }
        }
    }
    return document;
}

void run_detached(const std::string& id, const loader::Session& session,
                  runner::RunOperations& runs) {
    drive(runs.inherit(id), {}, session, runs, nullptr);
}

}  // namespace squads::cli
