// One try at one task: its backend, its process, its meter and its artifact.
//
// Nothing it does shows outside the runner until release(), which the runner calls once the
// journal has caught up. So a process starts only after its attempt is on record, and a gate opens
// only after the spend before it is.
#pragma once

#include <squads/support/backend_session.hpp>

#include "runner/claimed_run.hpp"
#include "runner/desk.hpp"
#include "runner/meter.hpp"
#include "runner/process.hpp"
#include "runner/run_folder.hpp"
#include "runner/transcripts.hpp"

namespace squads::runner {

class Attempt {
public:
    struct Note {
        std::string type;
        Json data;
    };

    // What has happened since the runner last asked.
    struct News {
        std::vector<Note> notes;
        std::vector<engine::MessageId> delivered;
        std::vector<Denial> denials;
        std::optional<std::string> conversation;
        std::int64_t throttled_ms = 0;
        Row speech;  // What it has said, at full length.
        std::vector<ToolCall> calls;
        std::vector<Ask> asks;
    };

    // `on_news` is called from the loop, never from inside a member function.
    Attempt(Loop& loop, const loader::Session& session, const ClaimedRun& run,
            const engine::effect::Start& start, Loop::Callback on_news, Desk::Serve serve);

    void start(const AttemptSpec& spec, std::string_view prompt);
    void refuse(Failure failure);
    // While its backend is `throttled`, it makes no new call.
    void release(bool throttled);
    // An assistant that takes no message while it runs is stopped, to be started again with it.
    void steer(const Steer& steer);
    void answer(const Answer& answer) { accept(backend_.send(encode_tagged(answer))); }
    void stop(FailureKind reason);

    News take_news() { return std::exchange(news_, {}); }
    const Meter& meter() const { return meter_; }
    std::int64_t elapsed_ms() const { return steady_ms() - began_; }
    std::int64_t last_output_at() const { return last_output_at_; }
    long cpu_ms() const;
    bool is_remote() const { return runner::is_remote(run_.assignments.tasks[id_].executor); }
    // Without the time that it has waited for another machine.
    std::int64_t running_ms() const;
    bool is_queued() const { return process_ && process_->is_queued(); }
    bool was_lost() const { return lost_; }
    const Backend& backend() const { return chosen_; }

    bool has_process() const { return process_ != nullptr; }
    bool has_ended() const { return ended_; }
    const std::optional<Failure>& failure() const { return failure_; }

private:
    void accept(BackendOutput output);
    void accept_event(const Json& event);
    void follow(Transcript transcript);
    void hear(const Tidings& tidings);
    void stop_for_message();
    void fail(Failure failure);
    void end_process_after(std::int64_t milliseconds);
    void launch(Launch launch);
    void conclude(const Process::Exit& exit);
    Failure explain_stop(FailureKind reason) const;
    void save_artifact();

    Loop& loop_;
    const loader::Session& session_;
    const ClaimedRun& run_;
    engine::TaskId id_;
    const Backend& chosen_;
    std::string label_;  // "coder.2", in the names of its files.
    Loop::Callback on_news_;
    Desk::Serve serve_;
    std::int64_t began_ = steady_ms();
    std::int64_t last_output_at_ = began_;

    BackendSession backend_;
    Meter meter_;
    Artifact artifact_;
    LazyFile error_log_;
    News news_;
    std::string last_notice_;
    std::optional<Failure> failure_;
    bool reworks_;
    bool is_new_work_;
    std::optional<std::string> unsaid_ =
        "";  // Its answer, for as long as it has said nothing else.
    bool continues_ = false;
    bool has_conversation_ = false;
    bool has_message_ = false;
    AttemptSpec spec_;

    // Held back until release().
    std::optional<Launch> launch_;
    std::string input_;
    bool close_input_ = false;
    bool at_gate_ = false;

    std::optional<FailureKind> stopped_for_;
    bool cut_short_ = false;  // Stopped other than at a gate.
    bool done_ = false;
    bool ended_ = false;
    bool lost_ = false;
    long remote_cpu_ms_ = 0;
    std::vector<Transcript> remote_transcripts_;  // Until the launch.
    std::optional<Transcripts> transcripts_;
    std::optional<Desk> desk_;
    std::unique_ptr<Process> process_;
    Loop::Watch grace_;
};

}  // namespace squads::runner
