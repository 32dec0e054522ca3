// The deadline, and the plugin that steers the run, if one does.
#include <squads/support/format.hpp>

#include "runner/runner.hpp"
#include "runner/shared_caps.hpp"

namespace squads::runner {

std::optional<Guidance> ask_minder(const loader::Session& session, const MindRequest& request) {
    for (const std::string& provider : session.providers(minder_topic)) {
        if (const Json answer = session.call(provider, request).data; !answer.is_null()) {
            return answer.get<Guidance>();
        }
    }
    return std::nullopt;
}

// A timer stands still while the machine sleeps, so this may be called again to set it right.
void Runner::watch_deadline() {
    const std::optional<std::int64_t> deadline = run_.snapshot.run.settings.deadline;
    if (deadline && now_ms() >= *deadline) {
        deadline_.reset();
        recorder_.add_event("", Notice::type,
                            {{"text", "the deadline has come"}, {"deadline", *deadline}});
        step(event::Halt{RunStatus::Cancelled});
    } else if (deadline) {
        deadline_ = loop_.after(*deadline - now_ms(), [this] {
            watch_deadline();
            settle();
        });
    }
}

void Runner::mind() {
    Guidance guidance;
    if (engine_.takes_orders()) {
        watch_deadline();
    }
    if (engine_.takes_orders()) {
        recorder_.commit();
        const journal::RunRecord& record = run_.snapshot.run;
        try {
            if (auto given = ask_minder(
                    session_, {record.id, record.target, run_.assignments.rules.parallel})) {
                guidance = std::move(*given);
                mind_after(guidance.again_in_ms);
                // A new day may have begun, and not every backend has a gate at which to notice.
                step(read_balances(journal_, record));
            }
            for (const Message& message : guidance.mail) {
                post({.from = runner_name, .to = message.to, .text = message.text});
            }
            obey(guidance.orders, true);
        } catch (const Error& trouble) {
            guidance.holds = false;
            recorder_.add_event("", Notice::type, Notice{trouble.what()});
            session_.warn(trouble.what());
            mind_after(guidance.again_in_ms);
        }
    }
    if (!guidance.holds) {
        step(event::Obeyed{});
    }
    settle();
}

void Runner::mind_after(std::int64_t milliseconds) {
    minding_ = loop_.after(milliseconds, [this] { mind(); });
}

}  // namespace squads::runner
