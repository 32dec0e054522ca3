#include "logbook.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <random>
#include <squads/support/calendar.hpp>
#include <squads/support/format.hpp>
#include <squads/support/locked_file.hpp>

namespace squads::sessions {
namespace {

constexpr std::int64_t stale_after_ms = 300'000;
constexpr size_t max_registration_bytes = size_t{64} << 10;
constexpr const char* log_name = "history.jsonl";

LogEvent end_event(const Registration& session, const char* type, const std::string& at) {
    const std::int64_t duration =
        parse_iso_time(at).value_or(0) - parse_iso_time(session.started_at).value_or(0);
    return {.type = type,
            .session_id = session.session_id,
            .squad = session.squad,
            .ts = at,
            .tool = session.tool,
            .duration_ms = std::max<std::int64_t>(duration, 0)};
}

std::optional<Registration> read_registration(const fs::path& path) {
    try {
        auto session = from_text<Registration>(read_file(path, max_registration_bytes));
        session.file = path;
        const bool whole = !session.session_id.empty() && parse_iso_time(session.started_at) &&
                           parse_iso_time(session.last_heartbeat);
        return whole ? std::optional(std::move(session)) : std::nullopt;
    } catch (const std::exception&) {
        return std::nullopt;
    }
}

// Lines of other types are other tools' business.
bool read_event(std::string_view line, std::vector<LogEvent>& events) {
    try {
        const Json json = parse_json(line);
        const std::string type = json.value("type", "");
        if (type == LogEvent::start || type == LogEvent::stop || type == LogEvent::stale) {
            auto event = json.get<LogEvent>();
            if (event.session_id.empty() || !parse_iso_time(event.ts)) {
                return false;
            }
            events.push_back(std::move(event));
        }
        return true;
    } catch (const Json::exception&) {
        return false;
    }
}

}  // namespace

bool Registration::is_local() const {
    return process_space == sessions::process_space();
}

bool Registration::is_of(const Process& process) const {
    return pid == process.pid && process_start == process.start && is_local();
}

bool Registration::is_alive() const {
    return is_local() ? Process{.pid = pid, .start = process_start}.is_running()
                      : now_ms() - parse_iso_time(last_heartbeat).value_or(0) < stale_after_ms;
}

LogEvent start_event(const Registration& session) {
    return {.type = LogEvent::start,
            .session_id = session.session_id,
            .squad = session.squad,
            .ts = session.started_at,
            .cwd = session.cwd,
            .pid = session.pid,
            .tool = session.tool};
}

LogEvent stale_event(const Registration& session) {
    return end_event(session, LogEvent::stale, session.last_heartbeat);
}

std::vector<Registration> Logbook::registered(Row& faults) const {
    std::vector<Registration> found;
    for (const std::string& name : names_in(folder_ / "active")) {
        const fs::path path = folder_ / "active" / name;
        if (!name.ends_with(".json") || !is_file(path)) {
            continue;
        }
        if (std::optional<Registration> session = read_registration(path)) {
            found.push_back(std::move(*session));
        } else if (is_file(path)) {
            faults.push_back(path.string() + " is not a session's record; mend or delete it");
        }
    }
    return found;
}

std::vector<LogEvent> Logbook::events(Row& faults) const {
    const fs::path path = folder_ / log_name;
    const std::string text = is_file(path) ? read_file(path) : "";
    std::vector<LogEvent> events;
    std::vector<size_t> bad_lines;
    size_t number = 0;
    for (const std::string_view line : split(text, '\n')) {
        ++number;
        if (!trim(line).empty() && !read_event(line, events)) {
            bad_lines.push_back(number);
        }
    }
    if (!bad_lines.empty()) {
        faults.push_back(fmt::format("{}:{}: skipped {} that could not be read", path.string(),
                                     bad_lines[0], format_count(bad_lines.size(), "line")));
    }
    return events;
}

Descriptor Logbook::lock() const {
    // It is about one machine, and changes at every prompt. One that users have made is theirs.
    if (!exists()) {
        make_folders(folder_);
        create_file(folder_ / ".gitignore", "*\n");
    }
    make_folders(folder_ / "active");
    return lock_folder(folder_);
}

void Logbook::add(Registration& session) const {
    std::random_device dice;
    session.session_id = fmt::format("{:08x}{:08x}", dice(), dice());
    session.file = folder_ / "active" / (session.session_id + ".json");
    log(start_event(session));
    save(session);
}

void Logbook::save(const Registration& session) {
    replace_file(session.file, to_text(session, 2) + "\n");
}

LogEvent Logbook::stop(const Registration& session) const {
    LogEvent event = end_event(session, LogEvent::stop, format_iso_time(now_ms()));
    log(event);
    fs::remove(session.file);
    return event;
}

void Logbook::expire(const Registration& session) const {
    log(stale_event(session));
    fs::remove(session.file);
}

void Logbook::log(const LogEvent& event) const {
    // Hooks write here unasked, so a link that came with a repository must not lead them elsewhere.
    const fs::path path = folder_ / log_name;
    const Descriptor file = open_file(path, O_RDWR | O_CREAT | O_APPEND | O_NOFOLLOW);
    char last = '\n';
    const off_t size = ::lseek(file.get(), 0, SEEK_END);
    const bool cut_off = size > 0 && ::pread(file.get(), &last, 1, size - 1) == 1 && last != '\n';
    Json line = event;
    line["squad"] = event.squad;
    write_all(file, (cut_off ? "\n" : "") + to_text(line) + "\n", path);
}

}  // namespace squads::sessions
