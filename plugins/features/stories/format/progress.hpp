// How the latest run of each plan ended. It is kept beside the runs, out of git, so that `list`
// need not open the journal and a run changes no tracked file.
#pragma once

#include <map>
#include <squads/report.hpp>
#include <squads/support/locked_file.hpp>

#include "shelf.hpp"

namespace squads::stories {

struct LastRun {
    std::string run;
    RunStatus status = RunStatus::Completed;
    SQUADS_FIELDS(run, status)
};

class Progress {
public:
    explicit Progress(const Layout& layout) : runs_(parse(read_file_if_present(path(layout)))) {}

    const LastRun* last_run(const PlanFile& plan) const {
        const auto found = runs_.empty() ? runs_.end() : runs_.find(plan.name());
        return found == runs_.end() ? nullptr : &found->second;
    }

    // partial, ready, done, or how its last run fell short.
    std::string_view status(const PlanFile& plan) const {
        const LastRun* last = last_run(plan);
        if (plan.partial || last == nullptr) {
            return plan.partial ? "partial" : "ready";
        }
        return last->status == RunStatus::Completed ? "done" : name_of(last->status);
    }

    // Without a run, it forgets the plan's.
    static void record(const Layout& layout, const std::string& plan,
                       const std::optional<LastRun>& last) {
        if (!last && !is_file(path(layout))) {
            return;
        }
        const Descriptor lock = lock_folder(path(layout).parent_path());
        Runs runs = parse(read_file_if_present(path(layout)));
        runs.erase(plan);
        if (last) {
            runs.emplace(plan, *last);
        }
        replace_file(path(layout), to_text(runs) + "\n");
    }

private:
    using Runs = std::map<std::string, LastRun>;

    static fs::path path(const Layout& layout) { return layout.root() / "runs/.plans.json"; }

    static Runs parse(const std::optional<std::string>& text) {
        try {
            return from_text<Runs>(text.value_or("{}"));
        } catch (const std::exception&) {
            return {};  // The journal still has the runs themselves.
        }
    }

    Runs runs_;
};

}  // namespace squads::stories
