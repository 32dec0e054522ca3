#include "live.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#include <map>
#include <ranges>
#include <set>
#include <squads/support/files.hpp>
#include <squads/support/format.hpp>
#include <squads/support/tally.hpp>

namespace squads::hooks {
namespace {

constexpr size_t most_runs = 3;
constexpr size_t most_widget_tasks = 7;
constexpr size_t title_columns = 40;
constexpr int settle_ms = 200;

struct Widget {
    std::string status;
    Row lines;
    Row ended;  // A sentence for each run that has ended since the last line.
    SQUADS_FIELDS(status, lines, ended)
};

RunReport report_of(const Host& host, const std::string& id) {
    return host.get<RunReport>("journal.run", {{"id", id}});
}

Row live_ids(const Host& host) {
    Row ids;
    for (const auto& run : host.get<std::vector<RunReport>>(
             "journal.runs", {{"running", true}, {"limit", most_runs}})) {
        ids.push_back(run.id);
    }
    return ids;
}

std::string title_of(std::string_view text) {
    return fit_width(printable_line(clip(text, 8 * title_columns)), title_columns);
}

bool is_on_board(const TaskReport& task) {
    return counts(task) && !task.cleared;
}

// "Build the API 1/3 $0.58, 1 question"
std::string progress_of(const RunReport& run) {
    size_t tasks = 0;
    size_t done = 0;
    size_t questions = 0;
    for (const TaskReport& task : run.results) {
        tasks += is_on_board(task) ? 1 : 0;
        done += is_on_board(task) && task.status == TaskStatus::Completed ? 1 : 0;
        questions += task.question ? 1 : 0;
    }
    return fmt::format("{} {}/{} {}{}", title_of(run.task.empty() ? run.target : run.task), done,
                       tasks, format_usd(run.cost_usd),
                       questions == 0 ? "" : ", " + format_count(questions, "question"));
}

std::string status_of(const std::vector<RunReport>& runs) {
    std::string status;
    for (const RunReport& run : runs) {
        status += (status.empty() ? "squads: " : " | ") + progress_of(run);
    }
    return status;
}

// What needs the user comes first, and what is done last.
int rank_of(const TaskReport& task) {
    if (task.question || task.status == TaskStatus::Failed) {
        return 0;
    }
    return task.status == TaskStatus::Running ? 1 : task.status == TaskStatus::Completed ? 3 : 2;
}

Row lines_of(RunReport run) {
    Row lines{progress_of(run)};
    std::erase_if(run.results,
                  [](const TaskReport& task) { return !is_on_board(task) && !task.question; });
    std::ranges::stable_sort(run.results, {}, rank_of);
    for (const TaskReport& task : run.results | std::views::take(most_widget_tasks)) {
        lines.push_back(fmt::format("  {:9} {}{} {}", task.question ? "asks" : name_of(task.status),
                                    task.task, task.owner ? " (" + *task.owner + ")" : "",
                                    title_of(task.question.value_or(task.title))));
    }
    if (run.results.size() > most_widget_tasks) {
        lines.push_back(fmt::format("  and {} more", run.results.size() - most_widget_tasks));
    }
    return lines;
}

// Reads whatever is waiting. Returns false if no more can come.
bool drain(int descriptor) {
    std::array<char, 4096> bytes{};
    for (pollfd waiting{descriptor, POLLIN}; ::poll(&waiting, 1, 0) > 0;) {
        if (::read(descriptor, bytes.data(), bytes.size()) <= 0) {
            return false;
        }
    }
    return descriptor >= 0;
}

// Sleeps until a runner starts, commits or ends.
class Watch {
public:
    explicit Watch(const Host& host) : host_(host) {
        const fs::path& state = host.places().state;
        make_folders(state.parent_path());
        ::mkdir(state.c_str(), S_IRWXU);
        if (::inotify_add_watch(starts_.get(), state.c_str(), IN_CREATE) < 0) {
            throw io_error("watch", state);
        }
    }

    Widget look() {
        // A bell is hung before its run is read, so that no change falls between the two.
        std::vector<RunReport> runs;
        for (const std::string& id : live_ids(host_)) {
            if (!bells_[id]) {
                bells_[id] = Descriptor(host_.get<int>("journal.bell", {{"id", id}}));
            }
            shown_.insert(id);
            if (RunReport run = report_of(host_, id); run.status == RunStatus::Running) {
                runs.push_back(std::move(run));
            }
        }
        Widget widget{.status = status_of(runs), .lines = runs.empty() ? Row() : lines_of(runs[0])};
        std::erase_if(shown_, [&](const std::string& id) {
            const RunReport run = report_of(host_, id);
            if (run.status != RunStatus::Running) {
                widget.ended.push_back(fmt::format("The run {} has ended as {}: {}", id,
                                                   name_of(run.status), progress_of(run)));
            }
            return run.status != RunStatus::Running;
        });
        return widget;
    }

    // Returns false once stdin has ended.
    bool wait() {
        std::vector<pollfd> awaited{{STDIN_FILENO, POLLIN}, {starts_.get(), POLLIN}};
        for (const auto& [id, bell] : bells_) {
            awaited.push_back({bell.get(), POLLIN});
        }
        ::poll(awaited.data(), awaited.size(), -1);
        // Changes come in bursts, and a runner's socket appears just before its run does.
        ::poll(awaited.data(), 1, settle_ms);
        drain(starts_.get());
        std::erase_if(bells_, [](const auto& bell) { return !drain(bell.second.get()); });
        return drain(STDIN_FILENO);
    }

private:
    const Host& host_;
    Descriptor starts_{::inotify_init1(IN_CLOEXEC | IN_NONBLOCK)};
    std::map<std::string, Descriptor> bells_;
    std::set<std::string> shown_;
};

}  // namespace

Reply status_line(const Host& host, const Nothing&) {
    std::vector<RunReport> runs;
    for (const std::string& id : live_ids(host)) {
        runs.push_back(report_of(host, id));
    }
    const std::string status = status_of(runs);
    return {.data = {{"status", status}},
            .view = status.empty() ? View() : View{view::text(status)}};
}

Reply watch_widget(const Host& host, const Nothing&) {
    const Descriptor output(::dup(STDOUT_FILENO));
    Watch watch(host);
    std::string printed;
    do {
        const std::string line = to_text(watch.look()) + "\n";
        if (line != std::exchange(printed, line)) {
            write_all(output, line, "stdout");
        }
    } while (watch.wait());
    return {};
}

}  // namespace squads::hooks
