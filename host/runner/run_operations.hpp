// The host's operations on runs: engine.* and journal.*. docs/plugin-reference.md lists them.
#pragma once

#include "journal/journal.hpp"
#include "runner/claimed_run.hpp"

namespace squads::runner {

// The hidden command of a runner in the background. Its claim arrives as descriptors 3 and 4.
inline constexpr const char* detached_command = "__run";

// Where the plugins say that a run's edits are.
std::optional<Edits> find_edits(const loader::Session& session, const RunReport& report);

class RunOperations {
public:
    explicit RunOperations(loader::Session& session);
    RunOperations(const RunOperations&) = delete;
    RunOperations& operator=(const RunOperations&) = delete;

    journal::Journal& journal();
    journal::RunRecord find(const std::string& id);

    // Hands over a run that engine.start or engine.resume claimed, for the caller to drive.
    ClaimedRun take(const std::string& id);

    // The same for `detached_command`.
    ClaimedRun inherit(const std::string& id);

private:
    struct StartRequest;
    struct ResumeRequest {
        std::string id;
        RunSettings settings;  // Only those that change.
        bool detach = false;
        SQUADS_FIELDS(id, settings, detach)
    };

    PlanPreview preview(StartRequest request, Purpose purpose) const;
    Follow start(StartRequest request);
    Follow resume(const ResumeRequest& request);
    void cancel(const std::string& id);
    std::vector<RunReport> list(const journal::RunFilter& request);

    void offer_live_operations();
    journal::RunRecord find_as_user(const std::string& id);
    void revive(const std::string& id);
    Message post(const PostRequest& request);
    Row order(const OrderRequest& request);
    std::optional<Message> await_answer(journal::RunNumber run, engine::MessageId id);

    bool has_journal() const { return journal::Journal::exists(session_.places().state); }
    void place(Plan& plan) const;
    ClaimedRun prepare(journal::Snapshot snapshot, Plan plan) const;
    Follow hand_over(ClaimedRun run, bool detach);

    loader::Session& session_;
    std::optional<journal::Journal> journal_;
    std::map<std::string, ClaimedRun> claimed_;
};

}  // namespace squads::runner
