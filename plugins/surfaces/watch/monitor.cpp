#include "monitor.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

#include <squads/support/format.hpp>
#include <squads/support/lines.hpp>
#include <squads/support/tui/terminal.hpp>

namespace squads::watch {
namespace {

using namespace tui;
using Clock = std::chrono::steady_clock;

constexpr size_t frame_rows = 2;

// Enough to show the progress of a command that takes long, or never ends.
constexpr std::chrono::milliseconds glance(250);

struct Page {
    Row lines;
    int exit_status = 0;
    std::int64_t taken_at = 0;  // 0 until the first go has ended.
    size_t top = 0;
    size_t left = 0;

    void take(const Command& command) {
        const std::string text = command.errors() + command.output();
        const std::vector<std::string_view> parts = split(text, '\n');
        lines.assign(parts.begin(), parts.end());
    }
};

// Commands indent what stands under a heading.
Line styled_line(const Page& page, size_t at) {
    std::string_view text = page.lines[at];
    const bool heading = !text.starts_with(' ') && at + 1 < page.lines.size() &&
                         page.lines[at + 1].starts_with("  ");
    for (size_t skipped = 0; skipped < page.left; ++skipped) {
        text.remove_prefix(first_character(text).size());
    }
    return Line(text, heading ? Tone::Strong : Tone::Plain);
}

Lines render(const Subject& subject, const Page& page, Size size) {
    const size_t room = less(size.height, frame_rows);
    const std::string when =
        page.taken_at == 0 ? "running…" : format_local_time(page.taken_at, "%T");
    Lines lines{
        spread(Line(" squads " + subject.title),
               Line(fmt::format(" every {}  {} ", format_duration(subject.pause.count()), when)),
               size.width)
            .reverse()};
    for (size_t at = page.top; at < page.top + room; ++at) {
        lines.push_back((at < page.lines.size() ? styled_line(page, at) : Line()).fit(size.width));
    }
    Line state(page.exit_status == 0 ? "" : "It " + describe_exit(page.exit_status) + " ",
               Tone::Bad);
    if (page.lines.size() > room) {
        state.add(fmt::format("{}-{} of {} ", page.top + 1, page.top + room, page.lines.size()),
                  Tone::Faint);
    }
    lines.push_back(
        spread(Line(" q quit · r refresh · arrows scroll", Tone::Faint), state, size.width));
    lines.resize(std::min(lines.size(), size.height));
    return lines;
}

void scroll(Page& page, KeyName key, size_t room) {
    constexpr size_t sideways = 16;
    switch (key) {
        case KeyName::Up:
        case KeyName::PageUp:
            page.top = less(page.top, key == KeyName::Up ? 1 : room);
            break;
        case KeyName::Down:
        case KeyName::PageDown:
            page.top += key == KeyName::Down ? 1 : room;
            break;
        case KeyName::Left:
            page.left = less(page.left, sideways);
            break;
        case KeyName::Right:
            page.left += sideways;
            break;
        case KeyName::Home:
            page.top = page.left = 0;
            break;
        case KeyName::End:
            page.top = page.lines.size();
            break;
        default:
            break;
    }
}

class Monitor {
public:
    explicit Monitor(const Subject& subject) : subject_(subject), size_(Terminal::measure()) {}

    bool run() {
        while (true) {
            if (!command_ && Clock::now() >= due_) {
                command_.emplace(subject_.words);
            }
            page_.top = std::min(page_.top, less(page_.lines.size(), room()));
            terminal_.draw(render(subject_, page_, size_));

            std::array<pollfd, 3> sources{{{STDIN_FILENO, POLLIN},
                                           {signals_.descriptor(), POLLIN},
                                           {command_ ? command_->descriptor() : -1, POLLIN}}};
            const auto wait =
                command_ ? glance
                         : std::chrono::ceil<std::chrono::milliseconds>(due_ - Clock::now());
            ::poll(sources.data(), sources.size(), std::max(static_cast<int>(wait.count()), 0));
            if ((sources[0].revents & ~POLLIN) != 0 || !Terminal::obey(signals_, size_)) {
                return false;
            }
            if (!take_keys()) {
                return true;
            }
            take_output(sources[2].revents != 0);
        }
    }

private:
    size_t room() const { return less(size_.height, frame_rows); }

    // Returns false if the user is leaving.
    bool take_keys() {
        while (const std::optional<Key> key = terminal_.read_key()) {
            const std::string letter = key->name == KeyName::Character ? key->text : "";
            if (letter == "q" || key->name == KeyName::Close || key->name == KeyName::Escape) {
                return false;
            }
            due_ = letter == "r" ? Clock::now() : due_;
            scroll(page_, key->name, room());
        }
        return true;
    }

    void take_output(bool ended) {
        const bool first = page_.taken_at == 0;
        if (!command_ || (!ended && !first)) {
            return;
        }
        page_.take(*command_);
        if (ended) {
            page_.exit_status = command_->wait();
            if (first && page_.exit_status == SQUADS_INVALID) {
                throw command_->refusal();
            }
            page_.taken_at = now_ms();
            due_ = Clock::now() + subject_.pause;
            command_.reset();
        }
    }

    const Subject& subject_;
    const Signals
        signals_;  // Before the terminal, so that ncurses installs no handlers of its own.
    Terminal terminal_;
    Size size_;
    Page page_;
    std::optional<Command> command_;
    Clock::time_point due_;
};

}  // namespace

bool can_monitor() {
    const std::string kind = environment("TERM");
    return ::isatty(STDIN_FILENO) != 0 && ::isatty(STDOUT_FILENO) != 0 && !kind.empty() &&
           kind != "dumb";
}

bool monitor(const Subject& subject) {
    Terminal::require("Print it once by piping it, as in `squads top | cat`.");
    return Monitor(subject).run();
}

}  // namespace squads::watch
