#include "station.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fnmatch.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <termios.h>

#include <squads/support/keeper_protocol.hpp>
#include <squads/support/processes.hpp>
#include <squads/support/sockets.hpp>

#include "berth.hpp"
#include "callers.hpp"
#include "code.hpp"
#include "following.hpp"
#include "parcels.hpp"
#include "readiness.hpp"
#include "target.hpp"

namespace squads::remote {
namespace {

// The time of every file that was sent. One that has another has been written here.
const fs::file_time_type sent_at =
    std::chrono::file_clock::from_sys(std::chrono::sys_seconds(std::chrono::years(30)));

Error courier_lost() {
    return failed("lost", "the runner is gone");
}

Frame await_frame(Link& link) {
    while (true) {
        while (std::optional<Frame> frame = link.next()) {
            if (frame->kind != Kind::Beat) {
                return std::move(*frame);
            }
        }
        if (link.is_lost()) {
            throw courier_lost();
        }
        Poll poll;
        link.wait(poll);
    }
}

std::string renamed_if_text(const Renaming& renaming, std::string_view content) {
    return content.find('\0') == content.npos ? renaming.apply(content) : std::string(content);
}

class Station {
public:
    Station(const Host& host, Link& link, const Job& job)
        : host_(host),
          link_(link),
          job_(job),
          berth_(host.places(), job),
          replica_(host, berth_.cache, berth_.folder / "tree", berth_.folder / "index") {}
    Station(const Station&) = delete;

    // The berth is not given up while anything still runs in it.
    ~Station() {
        if (keeper_) {
            keeper_->control.close();
            ::waitpid(keeper_->id, nullptr, 0);
        }
    }

    Ending serve() {
        const std::vector<Frame> early = move_in();
        if (const std::string& program = dispatch_.programs.at(0);
            !program.empty() && !is_installed(program)) {
            return missing({program});
        }
        start();
        std::ranges::for_each(early, [this](const Frame& frame) { take(frame); });
        while (keeper_->control) {
            wait();
        }
        return wind_up();
    }

private:
    // Returns the frames that are for the program.
    std::vector<Frame> move_in() {
        link_.send(Kind::Stock, replica_.stock());
        std::vector<Frame> early;
        while (early.emplace_back(await_frame(link_)).kind != Kind::Code) {
        }
        replica_.check_out(from_text<Code>(early.back().head()), early.back().body());
        dispatch_ = berth_.settle(job_);
        std::erase_if(early, [this](const Frame& frame) {
            if (frame.kind == Kind::File) {
                const fs::path path = berth_.of_launch.apply(frame.head());
                const bool is_own = frame.head().starts_with(job_.dispatch.scratch + "/");
                make_folders(path.parent_path());
                write_file(
                    path, renamed_if_text(is_own ? berth_.of_launch : berth_.inward, frame.body()));
                fs::last_write_time(path, sent_at);
            }
            return frame.kind == Kind::File || frame.kind == Kind::Code;
        });
        return early;
    }

    void start() {
        for (const Transcript& transcript : dispatch_.transcripts) {
            transcripts_.follow(transcript, true);
        }
        if (const auto desk = dispatch_.environment.find("SQUADS_SOCKET");
            desk != dispatch_.environment.end() && desk->second) {
            desk_ = listen_at(*desk->second);
        }
        // A stored key is for one server, and a forwarded variable may name another.
        for (const std::string& pattern : dispatch_.needs.variables) {
            for (const auto& [name, value] : dispatch_.environment) {
                if (value && ::fnmatch(pattern.c_str(), name.c_str(), 0) == 0) {
                    ::setenv(name.c_str(), value->c_str(), 1);
                }
            }
        }
        const auto wrapped = host_.get<Wrapped>("executors.adopt", dispatch_);
        Row argv{host_.places().programs / "keeper", job_.mark, dispatch_.directory, berth_.scratch,
                 "--"};
        argv.insert(argv.end(), wrapped.argv.begin(), wrapped.argv.end());
        input_.descriptor = std::move(keeper_.emplace(argv, wrapped.environment, true).input);
        link_.send(Kind::Started);
    }

    void wait() {
        Poll poll;
        input_.watch(poll);
        if (!link_.is_congested()) {
            poll.on(keeper_->output, POLLIN, [this] { pass_on(Kind::Output); });
            poll.on(keeper_->errors, POLLIN, [this] { pass_on(Kind::Errors); });
            callers_.watch(poll);
        }
        poll.on(desk_, POLLIN, [this] { admit(); });
        poll.on(keeper_->control, POLLIN, [this] { report_ += read_some(keeper_->control); });
        link_.wait(poll, transcripts_.is_idle() ? 1000 : 20);
        while (const std::optional<Frame> frame = link_.next()) {
            take(*frame);
        }
        if (link_.is_lost()) {
            throw courier_lost();
        }
        send_tidings();
    }

    // Returns whether there may be more.
    bool pass_on(Kind kind, bool is_last = false) {
        const bool is_output = kind == Kind::Output;
        const std::string bytes = read_some(is_output ? keeper_->output : keeper_->errors);
        const std::string text =
            (is_output ? output_ : errors_).feed(bytes, is_last && bytes.empty());
        if (!text.empty()) {
            link_.send(kind, text);
        }
        return !bytes.empty();
    }

    void send_tidings() {
        constexpr std::int64_t pulse_ms = 5000;
        Tidings tidings{.transcript = berth_.outward.apply(transcripts_.catch_up())};
        if (monotonic_ms() - pulse_at_ > pulse_ms) {
            pulse_at_ = monotonic_ms();
            tidings.cpu_ms = tree_cpu_ms(keeper_->id);
        }
        if (!tidings.transcript.empty() || tidings.cpu_ms) {
            link_.send(Kind::Tidings, to_text(tidings));
        }
    }

    // Not another task's agent. What a container runs descends from no keeper.
    void admit() {
        Descriptor socket = accept_from(desk_);
        ucred peer{};
        socklen_t size = sizeof peer;
        if (::getsockopt(socket.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
            (std::ranges::count(lineage_of(peer.pid), keeper_->id) > 0 ||
             (dispatch_.venue.sandboxed && enclosing_attempt(peer.pid).empty()))) {
            callers_.add(std::to_string(++admitted_), std::move(socket));
        }
    }

    void take(const Frame& frame) {
        if (frame.kind == Kind::Input || frame.kind == Kind::InputEnd) {
            input_.closing = frame.kind == Kind::InputEnd;
            input_.unwritten += berth_.inward.feed(frame.bytes, input_.closing);
        } else if (frame.kind == Kind::Desk) {
            callers_.take(frame);
        } else if (frame.kind == Kind::Summons) {
            auto summons = from_text<Summons>(frame.bytes);
            if (summons.follow) {
                summons.follow->folder = berth_.of_launch.apply(summons.follow->folder);
                transcripts_.follow(*summons.follow, false);
            }
            if (summons.stop) {
                ::send(keeper_->control.get(), "T", 1, MSG_NOSIGNAL);
            }
        }
    }

    Ending wind_up() {
        while (pass_on(Kind::Output, true) || pass_on(Kind::Errors, true)) {
        }
        send_tidings();
        keeper::Report report;
        if (report_.size() != sizeof report) {
            return {Passage::Lost, 1, "its keeper was killed"};
        }
        std::memcpy(&report, report_.data(), sizeof report);
        if (report.start_error != 0) {
            return {Passage::Missing, 127,
                    io_error("start", dispatch_.programs.back(), report.start_error).what() +
                        (" on " + machine_name())};
        }
        if (dispatch_.writes) {
            link_.send(Kind::Patch, replica_.patch());
        }
        if (replica_.has_new_commits()) {
            link_.send(Kind::Tidings,
                       to_text(Tidings{.text = "its commits stay on " + machine_name() +
                                               "; only its files come back"}));
        }
        for (const fs::path& file : files_at(dispatch_.artifacts)) {
            if (fs::last_write_time(file) != sent_at) {
                link_.send(Kind::File, file.lexically_relative(dispatch_.artifacts).native(),
                           renamed_if_text(berth_.outward, read_plain_file(file)));
            }
        }
        return {Passage::Returned, report.exit_status};
    }

    const Host& host_;
    Link& link_;
    const Job& job_;
    Berth berth_;
    Replica replica_;
    Dispatch dispatch_;
    Renaming output_ = berth_.outward;
    Renaming errors_ = berth_.outward;
    std::optional<Child> keeper_;
    std::string report_;
    Outlet input_;
    Descriptor desk_;
    Callers callers_{link_};
    int admitted_ = 0;
    Following transcripts_;
    std::int64_t pulse_at_ = monotonic_ms();
};

Ending do_job(const Host& host, Link& link) {
    try {
        const Json job = parse_json(await_frame(link).bytes);
        if (job.value("version", "") != SQUADS_VERSION) {
            throw failed("remote_version", "it has squads " SQUADS_VERSION);
        }
        const auto wanted = job.get<Job>();
        return wanted.trial ? examine_machine(host, wanted) : Station(host, link, wanted).serve();
    } catch (...) {
        const Problem problem = current_error().problem();
        return {problem.code == "lost" ? Passage::Lost : Passage::Failed, 1,
                fmt::format("on {}: {}", machine_name(), problem.message), problem.hint};
    }
}

}  // namespace

void act_as_station(const Host& host) {
    if (::isatty(STDIN_FILENO) != 0) {
        throw invalid("usage", "this command is part of squads, which starts it when it needs it");
    }
    // `srun --unbuffered` makes stdout a terminal.
    if (termios modes{}; ::tcgetattr(STDOUT_FILENO, &modes) == 0) {
        ::cfmakeraw(&modes);
        ::tcsetattr(STDOUT_FILENO, TCSANOW, &modes);
    }
    Link link(Descriptor(::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)),
              Descriptor(::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)));
    const std::string node = environment("SLURMD_NODENAME");
    link.send(Kind::Hello, to_text(Hello{SQUADS_VERSION, node.empty() ? machine_name() : node}));
    link.send(Kind::Ending, to_text(do_job(host, link)));
    // The courier hangs up when it has everything.
    while (!link.is_lost()) {
        Poll poll;
        link.wait(poll);
    }
}

}  // namespace squads::remote
