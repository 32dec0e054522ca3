// The event loop of one run: it feeds the engine what happens, and does what the engine says.
//
// runner.cpp has the loop, turns.cpp the stages of an attempt, mail.cpp the messages, orders.cpp
// the changes that the user makes, minding.cpp those that a plugin makes, and vigil.cpp what is
// watched while an agent works.
#pragma once

#include <deque>
#include <squads/minder.hpp>

#include "runner/attempt.hpp"
#include "runner/briefing.hpp"
#include "runner/doorbell.hpp"
#include "runner/recorder.hpp"
#include "runner/workspaces.hpp"

namespace squads::runner {

// Runs it to its end, then gives up the claim. SIGINT and SIGTERM cancel it.
//
// If the journal or the run's folder cannot be written, it ends every process and throws. That
// leaves what `kill -9` would, so the one way of recovering serves both.
//
// Returns why the run's `on_success` failed, if it did.
std::optional<std::string> drive(Loop& loop, const loader::Session& session,
                                 journal::Journal& journal, ClaimedRun& run,
                                 const Observer& observer);

void announce_end(const loader::Session& session, const journal::RunRecord& run);

std::optional<Guidance> ask_minder(const loader::Session& session, const MindRequest& request);

// How each task stands, in the engine's terms.
std::vector<engine::TaskState> saved_states(const journal::Snapshot& snapshot);

namespace effect = engine::effect;
namespace event = engine::event;
using engine::TaskId;

class Runner {
public:
    Runner(Loop& loop, const loader::Session& session, journal::Journal& journal, ClaimedRun& run,
           const Observer& observer);

    void run();

    std::optional<std::string> error;  // Of `on_success`.

private:
    // A task from its Start until it is concluded.
    struct Shift {
        std::optional<TaskId> teammate;
        std::vector<engine::MessageId> riding;  // With its prompt.
        std::optional<FailureKind> stop;        // That came while it was being entered or judged.
        std::map<std::string, int> hops;  // Of the messages that it has been given, by sender.
        bool owes_reply = false;          // To the lead, who has woken it.
        std::deque<Ask> asks;
        Loop::Watch patience;
        std::set<std::string> warned_of;  // Files.
        Loop::Watch pulse;
        std::int64_t busy_at = 0;
        long cpu_ms = 0;
        bool is_idle = false;
        std::string stall;
    };

    void step(const engine::Event& event);
    void happen(const engine::Event& event);
    void settle();
    void perform(effect::Changed& changed);
    void perform(const effect::Rest& rest);
    void perform(const effect::Stop& stop);
    void perform(const effect::Sleep& sleep);
    void perform(const effect::Won& won);
    void perform(const effect::End& end);
    void throttle(const Backend& backend, std::int64_t milliseconds);
    std::optional<std::string> call_back(const std::string& task, Call call, const Json& more);
    void warn(TaskId task, const std::string& text);
    void abandon() noexcept;
    const std::string& name_of(TaskId task) const { return run_.plan.tasks[task].name; }

    void perform(const effect::Start& start);
    void perform(const effect::Hook& hook);
    void after_entering(const effect::Start& start, bool answered, const Entered& entered);
    void begin_attempt(const effect::Start& start, const Entered& place);
    void record_start(const effect::Start& start, const Choice& choice, const Briefing& briefing);
    void time_out_after(TaskId task, std::int64_t milliseconds);
    std::optional<Failure> outcome_of(TaskId task, const Attempt& attempt);
    void touch(TaskId task);
    void absorb(TaskId task);
    void record_news(TaskId task, const Attempt& attempt, Attempt::News& news);
    void retire(TaskId task, const std::shared_ptr<Attempt>& attempt);
    void judge(event::Finished finished);
    void conclude(event::Finished finished, Judgement judgement);

    void perform(const effect::Deliver& deliver);
    void perform(const effect::Settled& settled);
    void read_inbox();
    void sort_mail(const Message& message);
    void settle_mail(const Message& message, MessageStatus status, const std::string& reason);
    Message post(Message message);
    Message post_as(TaskId task, MessageKind kind, const std::string& to, const std::string& text);
    std::string hand_over(TaskId task, engine::MessageId id);
    void route_speech(TaskId task, std::string_view text);
    std::string notes_for(TaskId listener, bool remembers);
    Row add_as(TaskId task, std::vector<Order> orders);
    std::string serve_desk(TaskId task, std::string_view line);

    void obey_inbox();
    Row obey(const std::vector<Order>& orders, bool from_judge);
    void obey_on_task(const Order& order, TaskId task);
    Row add(std::vector<PlanTask> tasks, bool from_judge);
    void admit(const std::vector<TaskId>& tasks);
    void link(const Order& order, TaskId task);
    void withdraw(const Order& order, TaskId task);
    void answer(const Order& order, TaskId task);
    TaskId find(const std::string& name, bool teammate) const;
    void require(bool holds, TaskId task, std::string_view otherwise) const;

    void watch_deadline();
    void mind();
    void mind_after(std::int64_t milliseconds);

    void ask(TaskId task, Ask asked);
    void put_question(TaskId task);
    void answer_ask(TaskId task, bool allowed, const std::string& reason, std::string_view how);
    void deny_unattended();
    void take_pulse(TaskId task);
    void watch_call(TaskId task, const ToolCall& call);
    void warn_of_other_editor(TaskId task, const std::string& path);
    void stall(TaskId task, std::string cause);

    Loop& loop_;
    const loader::Session& session_;
    journal::Journal& journal_;
    ClaimedRun& run_;
    engine::Engine engine_;
    Doorbell doorbell_;
    Recorder recorder_;
    Loop::Watch signals_;
    Workspaces workspaces_;
    std::deque<engine::Effect> effects_;
    std::unordered_map<std::string, TaskId> positions_;
    std::map<TaskId, Shift> shifts_;
    std::map<TaskId, std::shared_ptr<Attempt>> attempts_;
    std::set<TaskId> held_;
    std::map<TaskId, int> losses_;          // Of machines, in a row.
    std::map<TaskId, Loop::Watch> timers_;  // A running task's timeout, or a waiting one's sleep.
    std::vector<std::shared_ptr<Attempt>> retired_;
    Loop::Watch burial_;
    Loop::Watch deadline_;
    Loop::Watch minding_;  // Set only if the run has a minder.
    std::map<engine::Lane, Loop::Watch> rests_;
    std::map<const Backend*, Loop::Watch> throttles_;
    bool has_spares_ = false;  // A process has run, and may have cleaned the project.

    engine::MessageId last_read_ = 0;
    std::map<engine::MessageId, Message> mail_;  // That is not settled.
    std::deque<Message> orders_;
    std::vector<Message> notes_;
    std::map<TaskId, size_t> notes_seen_;
    std::map<std::string, int> generations_;  // Of the tasks that agents have added, by name.
    // By task, across attempts: telling some assistants of a loop starts them again.
    std::map<TaskId, std::pair<std::string, int>> repeated_calls_;
    std::unordered_map<std::string, TaskId> last_editors_;  // By path.
};

}  // namespace squads::runner
