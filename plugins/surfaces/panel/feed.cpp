#include "feed.hpp"

#include <fmt/format.h>
#include <poll.h>

#include "content.hpp"

namespace squads::panel {
namespace {

constexpr size_t most_runs = 200;

// A diff costs several calls of git, so it is read again only after such an event.
bool changes_status(const RunEvent& event) {
    return event.type == "ended" || enum_named<TaskStatus>(event.type).has_value();
}

}  // namespace

Feed::Feed(const Host& host, Row& warnings, Mailbox<Request>& requests, Mailbox<Update>& updates)
    : host_(host),
      warnings_(warnings),
      requests_(requests),
      updates_(updates),
      runners_(host.places().state) {
    if (runners_.descriptor() < 0) {
        updates_.post(
            Outcome{"Runs that start or resume will not show by themselves: "
                    "raise fs.inotify.max_user_instances.",
                    true});
    }
}

void Feed::serve() {
    while (take_requests()) {
        const auto began = Pace::Clock::now();
        stale_ |= rechecks_.take_due();
        const bool due = stale_ && pace_.is_rested();
        if (due) {
            refresh();
        }
        if (run_.behind) {
            guarded(&Feed::read_events);
        }
        if (!run_.behind && std::exchange(content_stale_, false)) {
            Content content = read_content(host_, run_.report, interest_.subject);
            content.remark = std::string(trim(content.remark + "\n" + take_warnings()));
            updates_.post(std::move(content));
        }
        if (due) {
            pace_.rest_after(began);
        }
        wait();
    }
}

void Feed::wait() {
    const auto until = stale_ ? std::min(rechecks_.next(), pace_.rested_at()) : rechecks_.next();
    // Once a refresh is owed, further rings say nothing new.
    std::array<pollfd, 3> sources{{{requests_.descriptor(), POLLIN},
                                   {runners_.descriptor(), POLLIN},
                                   {stale_ ? -1 : run_.bell.get(), POLLIN}}};
    ::poll(sources.data(), sources.size(), run_.behind ? 0 : milliseconds_until(until));
    if (sources[1].revents != 0 && runners_.drain() && (interest_.picker || !run_.bell)) {
        expect_changes();
    }
    stale_ |= sources[2].revents != 0;
}

std::string Feed::take_warnings() {
    return fmt::to_string(fmt::join(std::exchange(warnings_, {}), "\n"));
}

void Feed::expect_changes() {
    rechecks_.begin();
    stale_ = true;
}

bool Feed::take_requests() {
    std::optional<Interest> latest;
    for (Request& request : requests_.take()) {
        if (auto* interest = std::get_if<Interest>(&request)) {
            // The view forgets a run as it leaves it, even if it comes straight back.
            if (interest->run != (latest ? *latest : interest_).run) {
                run_ = {};
            }
            latest = std::move(*interest);
        } else if (const auto* action = std::get_if<Action>(&request)) {
            carry_out(*action);
        } else {
            return false;
        }
    }
    if (latest) {
        attend_to(std::move(*latest));
    }
    return true;
}

void Feed::attend_to(Interest interest) {
    interest_ = std::move(interest);
    content_stale_ = true;
    if (interest_.run != run_.report.id || interest_.picker) {
        stale_ = true;
        pace_.wake();
    }
}

void Feed::carry_out(const Action& action) {
    try {
        host_.call(action.call.operation, action.call.request);
        updates_.post(Outcome{action.done + " " + take_warnings()});
    } catch (...) {
        updates_.post(Outcome{describe_failure(), true});
    }
    stale_ = true;
    content_stale_ = true;
    pace_.wake();
}

void Feed::refresh() {
    if (!interest_.run.empty()) {
        guarded(&Feed::read_report);
    }
    if (interest_.picker) {
        guarded(&Feed::read_runs);
    }
    content_stale_ |= interest_.subject.tab == Tab::Inbox;
    stale_ = false;
}

// The bell comes first, so that no commit falls between the reading and the listening.
void Feed::read_report() {
    if (run_.bell && !drain_bell(run_.bell)) {
        expect_changes();
    }
    if (!run_.bell) {
        run_.bell = attend_run(host_, interest_.run);
    }
    run_.report = host_.get<RunReport>("journal.run", {{"id", interest_.run}});
    run_.behind = true;
    if (!run_.bell && run_.report.status == RunStatus::Running) {
        expect_changes();
    }
    Progress progress{interest_.run, run_.report};
    read_names(progress);
    updates_.post(std::move(progress));
}

void Feed::read_events() {
    const EventFilter filter{interest_.run, run_.seen};
    run_.behind = false;
    auto events = host_.get<std::vector<RunEvent>>("journal.events", filter);
    if (events.empty()) {
        return;
    }
    run_.behind = events.size() == filter.limit;
    run_.seen = events.back().sequence;
    content_stale_ |= std::ranges::any_of(events, changes_status);
    updates_.post(
        Progress{.run = interest_.run, .after = filter.after, .events = std::move(events)});
}

void Feed::read_names(Progress& progress) {
    const auto teammates =
        static_cast<size_t>(std::ranges::count(run_.report.results, true, &TaskReport::teammate));
    if (std::exchange(run_.named_teammates, teammates) == teammates) {
        return;
    }
    try {
        progress.shown_names = host_.call("teams.names", {{"team", interest_.run}})
                                   .data.at("teammates")
                                   .get<std::map<std::string, std::string>>();
    } catch (...) {
        host_.debug("teammates keep their plain names: " + describe_failure());
    }
}

void Feed::read_runs() {
    const Json request{{"limit", most_runs}, {"all", interest_.picker == Scope::All}};
    updates_.post(
        RunList{*interest_.picker, host_.get<std::vector<RunReport>>("journal.runs", request)});
}

void Feed::guarded(void (Feed::*step)()) {
    try {
        (this->*step)();
        if (std::string warning = take_warnings(); !warning.empty()) {
            updates_.post(Outcome{std::move(warning)});
        }
    } catch (...) {
        updates_.post(Outcome{describe_failure(), true});
    }
}

}  // namespace squads::panel
