#include "courier.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fnmatch.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <squads/support/format.hpp>
#include <squads/support/lines.hpp>
#include <squads/support/sockets.hpp>

#include "callers.hpp"
#include "code.hpp"
#include "nodes.hpp"
#include "parcels.hpp"

namespace squads::remote {
namespace {

// A backend adds to the user's value of this, which may hold keys.
constexpr const char* extended_variable = "OPENCODE_CONFIG_CONTENT";

void forward_variables(const Target& target, Dispatch& dispatch) {
    for (char** entry = environ; *entry != nullptr; ++entry) {
        const std::string name(*entry, std::strcspn(*entry, "="));
        if (std::ranges::any_of(target.forward, [&](const std::string& pattern) {
                return ::fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
            })) {
            dispatch.environment.emplace(name, environment(name.c_str()));
        } else if (name == extended_variable && dispatch.environment.contains(name)) {
            throw failed(
                "remote",
                fmt::format("your {} would travel with it: unset that, or name it in `{}.forward`",
                            name, target.executor));
        }
    }
}

Job job_for(Dispatch dispatch, const Survey& survey, const Source& source) {
    forward_variables(survey.target, dispatch);
    Job job{.installation = survey.installation,
            .origin = machine_name(),
            .repository = source.repository,
            .top = source.top,
            .mark = environment("SQUADS_ATTEMPT_ID")};
    Row paths{survey.installation.home, dispatch.directory, dispatch.run_folder, dispatch.spare,
              dispatch.scratch};
    for (const Row& more : {dispatch.state, dispatch.caches, dispatch.writable}) {
        paths.insert(paths.end(), more.begin(), more.end());
    }
    for (const std::string& path : paths) {
        std::error_code ignored;
        job.real_paths[path] = fs::weakly_canonical(path, ignored);
    }
    dispatch.checked = nullptr;
    job.dispatch = std::move(dispatch);
    return job;
}

class Courier {
public:
    Courier(const Host& host, const Dispatch& dispatch, Descriptor& tether)
        : dispatch_(dispatch),
          survey_(dispatch.checked.get<Survey>()),
          tether_(tether),
          nodes_(dispatch),
          transport_(survey_.target.command(placing_), {}, false),
          link_(std::move(transport_.output), std::move(transport_.input)),
          source_(host, dispatch.directory),
          machine_(survey_.target.name()) {}

    Ending carry() {
        const std::vector<fs::path> own_files = files_at(dispatch_.scratch);
        link_.send(Kind::Job, to_text(job_for(dispatch_, survey_, source_)));
        std::ranges::for_each(own_files, [&](const fs::path& file) { send_file(file); });
        send_readable();
        if (!input_) {
            link_.send(Kind::InputEnd);
        }
        code_ = source_.snapshot(dispatch_.scratch, survey_.copy);
        while (!ending_ && !link_.is_lost()) {
            if (!tether_ || (is_stopped_ && !may_have_started_)) {
                ::kill(transport_.id, SIGTERM);
                return {Passage::Returned, 128 + SIGTERM};
            }
            wait();
        }
        link_.hang_up();
        if (!ending_ || ending_->passage == Passage::Lost) {
            return explain_loss();
        }
        if (ending_->passage == Passage::Returned) {
            bring_home();
            ending_->status == 0 ? nodes_.finish(machine_) : void();
        }
        return *ending_;
    }

    // For a `setup` whose changes are here already. Returns nothing if the launch may now follow.
    std::optional<Ending> repeat() {
        is_repeat_ = true;
        input_.close();
        tell({.text = "setup runs again, as its machine was lost"});
        Ending ending = carry();
        await_transport();
        if (ending.passage != Passage::Returned) {
            return ending;
        }
        if (is_stopped_ || !tether_) {
            return Ending{Passage::Returned, 128 + SIGTERM};
        }
        if (ending.status != 0) {
            return Ending{Passage::Failed, 1,
                          fmt::format("setup {} on {}: {}", describe_exit(ending.status), machine_,
                                      repeated_.text())};
        }
        return std::nullopt;
    }

    // srun would have its job recorded as cancelled if it were ended first.
    void await_transport() {
        link_.hang_up();
        for (const std::int64_t end = monotonic_ms() + 2000;
             transport_.errors && monotonic_ms() < end;) {
            Poll poll;
            poll.on(transport_.errors, POLLIN,
                    [this] { said_.feed(read_some(transport_.errors)); });
            poll.wait(100);
        }
        transport_.errors.close();
    }

private:
    void tell(const Tidings& tidings) const {
        write_all(tether_, to_text(tidings) + "\n", "tether");
    }

    void send_file(const fs::path& path) {
        try {
            link_.send(Kind::File, path.native(), read_plain_file(path));
        } catch (const Error&) {
            if (is_file(path)) {  // Else another task has just moved it.
                throw;
            }
        }
    }

    // Of the logs, a prompt may point at a draft or at a check's output.
    void send_readable() {
        const Installation& own = survey_.installation;
        for (const std::string& path : dispatch_.readable) {
            if (path == own.program || path == own.programs || path == own.data) {
                continue;
            }
            for (const fs::path& file : files_at(path)) {
                if (file.parent_path() != dispatch_.run_folder + "/logs" ||
                    (file.extension() != ".stdout" && file.extension() != ".stderr")) {
                    send_file(file);
                }
            }
        }
    }

    void wait() {
        Poll poll;
        poll.on(transport_.errors, POLLIN, [this] { hear_transport(); });
        poll.on(tether_, POLLIN, [this] { hear_host(); });
        if (!link_.is_congested()) {
            poll.on(input_, POLLIN, [this] {
                const std::string bytes = read_some(input_);
                link_.send(input_ ? Kind::Input : Kind::InputEnd, bytes);
            });
            callers_.watch(poll);
        }
        link_.wait(poll);
        bool has_heard = false;
        while (std::optional<Frame> frame = ending_ ? std::nullopt : link_.next()) {
            has_heard |= frame->kind != Kind::Beat;
            take(*frame);
        }
        // srun's sockets hold small writes back until the last is acknowledged, which this does.
        if (has_heard && !ending_ && survey_.target.is_cluster()) {
            link_.send(Kind::Beat);
        }
    }

    void hear_transport() {
        said_.feed(read_some(transport_.errors));
        // It would wait for a node that is down, only because we have asked for it.
        if (!placing_.empty() && is_unavailable(said_.text())) {
            ::kill(transport_.id, SIGTERM);
            ending_ = {Passage::Lost, 1, "the node that it needs is down"};
        } else if (!is_queued_ && said_.text().find("queued and waiting") != std::string::npos) {
            is_queued_ = true;
            tell({.text = "queued, waiting for a node"});
        }
    }

    // The station takes these whenever they come.
    void hear_host() {
        summonses_.feed(read_some(tether_), [this](std::string_view line) {
            is_stopped_ |= from_text<Summons>(line).stop;
            link_.send(Kind::Summons, line);
        });
    }

    void take(Frame& frame) {
        switch (frame.kind) {
            case Kind::Hello:
                return greet(from_text<Hello>(frame.bytes));
            case Kind::Stock:
                may_have_started_ = true;
                return link_.send(Kind::Code, to_text(code_), source_.pack(code_, frame.bytes));
            case Kind::Started:
                return tell({Passage::Running,
                             fmt::format("runs on {}{}", machine_,
                                         is_queued_ ? ", after " + format_duration(queued_ms_) +
                                                          " in the queue"
                                                    : "")});
            case Kind::Output:
                return is_repeat_ ? repeated_.feed(frame.bytes)
                                  : write_all(output_, frame.bytes, "stdout");
            case Kind::Errors:
                return write_all(errors_, frame.bytes, "stderr");
            case Kind::Tidings: {
                auto tidings = from_text<Tidings>(frame.bytes);
                tidings.passage.reset();
                return tell(tidings);
            }
            case Kind::Desk:
                if (!callers_.has(frame.head())) {
                    callers_.add(frame.head(), connect_to(environment_of_launch("SQUADS_SOCKET")));
                }
                return callers_.take(frame);
            case Kind::File:
            case Kind::Patch:
                return results_.push_back(std::move(frame));
            case Kind::Ending:
                ending_ = from_text<Ending>(frame.bytes);
                return;
            default:
                return;
        }
    }

    std::string environment_of_launch(const std::string& name) const {
        const auto found = dispatch_.environment.find(name);
        return found == dispatch_.environment.end() ? "" : found->second.value_or("");
    }

    void greet(const Hello& hello) {
        require_same_version(hello);
        machine_ = clip(printable_line(hello.machine), 100);
        queued_ms_ = monotonic_ms() - began_;
        has_arrived_ = true;
    }

    // Nothing has touched the user's files until now, when the whole result is here.
    void bring_home() {
        if (pollfd host{tether_.get(), 0, 0}; !tether_ || ::poll(&host, 1, 0) != 0) {
            throw failed("stale", "its attempt is over");
        }
        std::map<fs::path, std::string_view> artifacts;
        std::string_view patch;
        for (const Frame& result : results_) {
            if (result.kind == Kind::File) {
                artifacts[place_within(dispatch_.artifacts, result.head())] = result.body();
            } else if (dispatch_.writes && !is_repeat_) {
                patch = result.bytes;
            }
        }
        if (!patch.empty()) {
            apply(patch);
        }
        for (const auto& [path, content] : artifacts) {
            make_folders(path.parent_path());
            replace_file(path, content);
        }
    }

    void apply(std::string_view patch) const {
        try {
            source_.apply(patch);
        } catch (const Error& error) {
            const fs::path kept = fmt::format("{}/logs/{}.patch", dispatch_.run_folder,
                                              fs::path(dispatch_.scratch).filename().string());
            make_folders(kept.parent_path());
            write_file(kept, patch);
            throw failed("remote", fmt::format("its changes on {} were not taken, and are kept in "
                                               "{}: {}",
                                               machine_, kept.string(), one_line(error.what())));
        }
    }

    Ending explain_loss() {
        if (link_.fell_silent()) {
            ::kill(transport_.id, SIGTERM);
        }
        await_transport();
        // Another node would only reach the same limit, at the same price.
        for (const char* limit : {"DUE TO TIME LIMIT", "Out Of Memory"}) {
            if (said_.text().find(limit) != std::string::npos) {
                return {Passage::Failed, 1, "Slurm ended it: " + one_line(said_.text())};
            }
        }
        nodes_.lose(has_arrived_ ? machine_ : node_blamed_in(said_.text()), said_.text());
        const std::string cause = link_.fell_silent() ? "it fell silent"
                                  : ending_ ? ending_->message
                                            : one_line(said_.text() + std::string(link_.noise()));
        // A server that turns away a crowd needs a moment before it is asked again.
        if (!has_arrived_ && !is_stopped_) {
            Poll poll;
            poll.on(tether_, POLLIN, [] {});
            poll.wait(500 + ::getpid() % 1000);
        }
        return {Passage::Lost, 1,
                fmt::format("{} {}{}{}", has_arrived_ ? "lost" : "could not reach", machine_,
                            cause.empty() ? "" : ": ", clip(cause, 300))};
    }

    const Dispatch& dispatch_;
    const Survey survey_;
    Descriptor& tether_;
    Descriptor input_{::dup(STDIN_FILENO)};
    const Descriptor output_{::dup(STDOUT_FILENO)};
    const Descriptor errors_{::dup(STDERR_FILENO)};
    const std::int64_t began_ = monotonic_ms();
    Nodes nodes_;
    const Row placing_ = nodes_.placing();
    Child transport_;
    Link link_;
    Callers callers_{link_};
    Source source_;
    std::string machine_;
    Code code_;
    Tail said_;  // By ssh or srun.
    Tail repeated_;
    LineSplitter summonses_;
    std::vector<Frame> results_;
    std::optional<Ending> ending_;
    std::int64_t queued_ms_ = 0;
    bool is_queued_ = false;
    bool has_arrived_ = false;
    bool may_have_started_ = false;
    bool is_stopped_ = false;
    bool is_repeat_ = false;
};

}  // namespace

int act_as_courier(const Host& host, const fs::path& orders) {
    if (::fcntl(tether_descriptor, F_SETFD, FD_CLOEXEC) != 0) {
        throw invalid("usage", "this command is part of squads, which starts it when it needs it");
    }
    Descriptor tether(tether_descriptor);
    const auto dispatch = from_text<Dispatch>(read_file(orders));
    fs::remove(orders);
    std::optional<Courier> courier;
    Ending ending;
    try {
        const std::optional<Dispatch> setup = Nodes(dispatch).setup_to_repeat();
        const auto early = setup ? Courier(host, *setup, tether).repeat() : std::nullopt;
        ending = early ? *early : courier.emplace(host, dispatch, tether).carry();
    } catch (...) {
        ending = {Passage::Failed, 1, current_error().what()};
    }
    const Tidings last{ending.passage, clip(ending.message, 2000)};
    write_all(tether, to_text(last) + "\n", "tether");
    if (courier) {
        courier->await_transport();
    }
    return ending.status;
}

}  // namespace squads::remote
