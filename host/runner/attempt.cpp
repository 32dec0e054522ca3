#include "runner/attempt.hpp"

#include <fmt/format.h>

#include <squads/support/format.hpp>
#include <squads/support/processes.hpp>
#include <squads/support/text.hpp>

#include "runner/launching.hpp"

namespace squads::runner {
namespace {

// How long an assistant gets to wind up by itself.
constexpr std::int64_t wind_up_ms = 3000;

// The journal keeps what is worth showing of an event, not an assistant's whole output.
constexpr size_t most_text_bytes = 4000;
constexpr size_t most_detail_bytes = 300;

}  // namespace

Attempt::Attempt(Loop& loop, const loader::Session& session, const ClaimedRun& run,
                 const engine::effect::Start& start, Loop::Callback on_news, Desk::Serve serve)
    : loop_(loop),
      session_(session),
      run_(run),
      id_(start.task),
      chosen_(*run.assignments.tasks[start.task].choices[start.choice].backend),
      label_(fmt::format("{}.{}", run.plan.tasks[id_].name, start.attempt)),
      on_news_(std::move(on_news)),
      serve_(std::move(serve)),
      backend_(chosen_.plugin->table<squads_backend_v1>(SQUADS_BACKEND_V1)),
      meter_(chosen_.info.paid),
      artifact_(run.snapshot.run.artifact(run.plan.tasks[id_].name),
                fmt::format("{}/logs/{}.stdout", run.snapshot.run.folder(), label_)),
      error_log_(fmt::format("{}/logs/{}.stderr", run.snapshot.run.folder(), label_)),
      reworks_(!start.evidence.empty() || (start.after && is_rejection(*start.after)) ||
               start.after == FailureKind::Approval),
      is_new_work_(!start.after || start.teammate == start.task) {}

void Attempt::start(const AttemptSpec& spec, std::string_view prompt) {
    has_conversation_ = continues_ = !spec.conversation.empty();
    spec_ = {.workspace = spec.workspace,
             .scratch = spec.scratch,
             .keep = spec.keep,
             .desk = spec.desk,
             .sandboxed = spec.sandboxed};
    accept(backend_.start(&session_, spec, prompt));
    if (!launch_ || failure_) {
        conclude({});
        return;
    }
    close_input_ |= !launch_->keep_input_open;
    // An agent that goes on with its conversation knows of the file that it wrote.
    if (reworks_ || (continues_ && is_new_work_)) {
        artifact_.supersede(earlier_draft(run_.snapshot.run, label_));
    } else if (!continues_) {
        artifact_.move_aside(earlier_draft(run_.snapshot.run, label_));
    }
}

std::int64_t Attempt::running_ms() const {
    return process_ && is_remote() ? process_->running_ms() : elapsed_ms();
}

long Attempt::cpu_ms() const {
    if (is_remote()) {
        return remote_cpu_ms_;
    }
    return process_ && process_->keeper() != 0 ? tree_cpu_ms(process_->keeper()) : 0;
}

void Attempt::refuse(Failure failure) {
    failure_ = std::move(failure);
    ended_ = true;
}

void Attempt::release(bool throttled) {
    if (launch_ && !ended_ && !throttled) {
        launch(*std::exchange(launch_, std::nullopt));
    }
    if (!throttled && std::exchange(at_gate_, false) && !stopped_for_ && !ended_) {
        accept(backend_.send(encode_tagged(Proceed{})));
    }
    if (process_) {
        process_->write(std::exchange(input_, {}));
        if (close_input_) {
            process_->close_input();
        }
    }
}

void Attempt::steer(const Steer& steer) {
    if (chosen_.info.steers && !done_) {
        accept(backend_.send(encode_tagged(steer)));
    } else if (chosen_.info.assistant) {
        has_message_ = true;
        stop_for_message();
    }
}

// Not before there is a conversation to go on with, if there is going to be one.
void Attempt::stop_for_message() {
    if (has_message_ && !stopped_for_ && !ended_ && (has_conversation_ || !chosen_.info.resumes)) {
        stop(FailureKind::Steered);
    }
}

void Attempt::follow(Transcript transcript) {
    transcript.folder = state_seen_from_outside(spec_, transcript.folder);
    if (is_remote()) {
        process_ ? process_->summon({.follow = transcript})
                 : remote_transcripts_.push_back(transcript);
        return;
    }
    if (!transcripts_) {
        transcripts_.emplace(
            loop_,
            [this](std::string_view lines) {
                last_output_at_ = steady_ms();
                accept(backend_.feed(SQUADS_TRANSCRIPT, lines));
            },
            [this] {
                stop_for_message();
                on_news_();
            });
    }
    transcripts_->follow(transcript, !process_);
}

void Attempt::hear(const Tidings& tidings) {
    remote_cpu_ms_ = tidings.cpu_ms.value_or(remote_cpu_ms_);
    if (!tidings.text.empty()) {
        news_.notes.push_back({Notice::type, Notice{clip(tidings.text, most_detail_bytes)}});
    }
    if (!tidings.transcript.empty()) {
        last_output_at_ = steady_ms();
        accept(backend_.feed(SQUADS_TRANSCRIPT, tidings.transcript));
        stop_for_message();
    }
    on_news_();
}

void Attempt::stop(FailureKind reason) {
    if (done_) {
        return;
    }
    const bool at_gate = chosen_.info.gates && process_ && !is_queued() && is_cap(reason);
    stopped_for_ = reason;
    cut_short_ = !at_gate;
    if (!process_) {
        conclude({});
        return;
    }
    if (!at_gate) {
        end_process_after(is_queued() ? 0 : wind_up_ms);
    }
    accept(backend_.send(encode_tagged(Stop{at_gate})));
}

void Attempt::accept(BackendOutput output) {
    for (const std::string& event : output.events) {
        try {
            accept_event(parse_json(event));
        } catch (const std::exception& error) {
            output.fault = output.fault.value_or(Problem{
                "plugin",
                fmt::format("the backend '{}' sent a bad event: {}", chosen_.name, error.what())});
        }
    }
    input_ += output.input;
    artifact_.append(output.answer);
    if (unsaid_ && chosen_.info.assistant && unsaid_->size() < max_message_bytes) {
        *unsaid_ += output.answer;
    }
    if (output.fault) {
        fail({FailureKind::Error, output.fault->message, output.fault->hint});
        if (process_) {
            process_->terminate();
        }
    }
}

void Attempt::accept_event(const Json& event) {
    const std::string type = event.value("type", "");
    if (type == Usage::type) {
        meter_.record(event.get<Usage>(), run_.prices);
    } else if (type == Statement::type) {
        meter_.record(event.get<Statement>(), run_.prices);
    } else if (type == Gate::type) {
        at_gate_ = true;
    } else if (type == Said::type) {
        news_.notes.push_back(
            {type, Said{clip(news_.speech.emplace_back(event.get<Said>().text), most_text_bytes)}});
        unsaid_.reset();
    } else if (type == Thought::type) {
        news_.notes.push_back({type, event.get<Thought>()});
    } else if (type == Ask::type) {
        news_.asks.push_back(event.get<Ask>());
    } else if (type == Notice::type) {
        last_notice_ = clip(event.get<Notice>().text, most_detail_bytes);
        news_.notes.push_back({type, Notice{last_notice_}});
    } else if (type == ToolCall::type) {
        const ToolCall& call = news_.calls.emplace_back(event.get<ToolCall>());
        last_notice_.clear();
        news_.notes.push_back({type, ToolCall{call.tool, clip(call.detail, most_detail_bytes)}});
    } else if (type == Denial::type) {
        Denial& denial = news_.denials.emplace_back(event.get<Denial>());
        denial.detail = clip(denial.detail, most_detail_bytes);
        news_.notes.push_back({type, denial});
    } else if (type == Conversation::type) {
        news_.conversation = event.get<Conversation>().id;
        has_conversation_ = true;
    } else if (type == Transcript::type) {
        follow(event.get<Transcript>());
    } else if (type == Throttled::type) {
        news_.throttled_ms = event.get<Throttled>().milliseconds;
        news_.notes.push_back({type, Throttled{news_.throttled_ms}});
    } else if (type == Delivered::type) {
        news_.delivered.push_back(event.get<Delivered>().id);
    } else if (type == Failure::type) {
        fail(event.get<Failure>());
    } else if (type == Launch::type && !process_) {
        launch_ = event.get<Launch>();
        if (launch_->argv.empty()) {
            throw failed("plugin", "a launch needs an argv");
        }
    } else if (type == CloseInput::type) {
        close_input_ = true;
    } else if (type == Done::type) {
        done_ = true;
        end_process_after(wind_up_ms);
    }
}

void Attempt::fail(Failure failure) {
    if (failure.kind == FailureKind::ConversationLost && !continues_) {
        failure.kind = FailureKind::Error;  // Starting afresh again would never end.
    }
    if (failure.kind == FailureKind::Model) {
        failure.hint = model_choices(chosen_);
    }
    if (!failure_) {
        failure.message = clip(failure.message, most_text_bytes);
        if (failure.resets_at) {
            failure.message.insert(0, format_local_time(*failure.resets_at, "until %H:%M on %F, "));
        }
        failure_ = std::move(failure);
    }
}

void Attempt::end_process_after(std::int64_t milliseconds) {
    if (process_ && !grace_) {
        grace_ = loop_.after(milliseconds, [this] { process_->terminate(); });
    }
}

void Attempt::launch(Launch launch) {
    Process::Command command = prepare_launch(session_.places(), run_, id_, chosen_, label_, spec_,
                                              std::move(launch), std::move(remote_transcripts_));
    command.on_tidings = [this](const Tidings& tidings) { hear(tidings); };
    if (!spec_.desk.empty()) {
        desk_.emplace(loop_, spec_.desk, serve_);
    }
    process_ = std::make_unique<Process>(
        loop_, command,
        [this](squads_stream from, std::string_view bytes) {
            last_output_at_ = steady_ms();
            if (from == SQUADS_STDERR) {
                error_log_.append(bytes);
            }
            accept(backend_.feed(from, bytes));
            if (transcripts_) {
                transcripts_->catch_up();
            }
            stop_for_message();
            on_news_();
        },
        [this](const Process::Exit& exit) {
            conclude(exit);
            on_news_();
        });
    if (desk_) {
        const Executor* executor = run_.assignments.tasks[id_].executor;
        desk_->keeper = process_->keeper();
        desk_->detached = executor != nullptr && executor->kind.detached;
    }
}

void Attempt::conclude(const Process::Exit& exit) {
    lost_ = exit.lost && !stopped_for_ && !failure_;
    if (!exit.fault.empty()) {
        fail({exit.started ? FailureKind::Crash : FailureKind::Missing, exit.fault});
    }
    if (transcripts_) {
        transcripts_->finish();
    }
    accept(backend_.finish(exit.status));
    grace_.reset();

    // A program that answers SIGTERM with exit 0 has not thereby finished its work.
    if (stopped_for_ && (failure_ || (cut_short_ && !done_))) {
        failure_ = explain_stop(*stopped_for_);
    }
    save_artifact();
    if (unsaid_ && !failure_) {
        news_.speech.push_back(std::move(*unsaid_));
    }
    desk_.reset();
    ended_ = true;
}

Failure Attempt::explain_stop(FailureKind reason) const {
    if (reason != FailureKind::Timeout) {
        return {reason, std::string(name_of(reason))};
    }
    return {
        reason,
        fmt::format("timed out after {}{}", format_duration(run_.assignments.tasks[id_].timeout_ms),
                    last_notice_.empty() ? "" : " (" + last_notice_ + ")"),
        last_notice_.empty() ? "Raise the step's timeoutSec, or give --timeout MINUTES."
                             : "Try again when the service has recovered."};
}

void Attempt::save_artifact() {
    if (process_) {
        restore_run_folder(session_.places(), run_.snapshot.run, run_.plan);
    }
    const bool written = process_ && artifact_.was_written();
    if (!written && artifact_.is_blank() && chosen_.info.assistant) {
        fail({FailureKind::EmptyAnswer, "the assistant ended without an answer"});
    }
    if (failure_) {
        artifact_.set_answer_aside();
        if (failure_->hint.empty() && artifact_.draft().exists()) {
            failure_->hint = "Its whole output is in " + artifact_.draft().path();
        }
        return;
    }
    if (!written && process_) {
        make_folders(run_.snapshot.run.artifact_folder());
        artifact_.remove();
    }
    if (!written) {
        artifact_.keep_answer();
    }
    // Before the journal can say "completed". Without a process or a price, no work is at stake.
    if (process_ || chosen_.info.paid) {
        artifact_.sync();
        artifact_.keep_spare(spare_folder(session_.places(), run_.snapshot.run) / "artifacts");
    }
}

}  // namespace squads::runner
