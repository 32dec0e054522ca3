#include "cli/progress.hpp"

#include "journal/report.hpp"

#include <fmt/format.h>

#include <squads/support/format.hpp>
#include <squads/support/text.hpp>

namespace squads::cli {
namespace {

std::string line_of(const Terminal& terminal, const journal::EventRecord& event,
                    std::string_view detail) {
    const std::string line = fmt::format(
        "{:<12} {} {}", event.task.empty() ? "run" : printable_line(event.task),
        terminal.paint(tone_of_status(event.type), fmt::format("{:<9}", event.type)), detail);
    return std::string(trim(line)) + "\n";
}

}  // namespace

std::string indented(std::string_view text) {
    return "  │ " + replace_all(printable(trim(text)), "\n", "\n  │ ");
}

std::string progress_lines(const Terminal& terminal, std::span<const journal::EventRecord> events) {
    std::string lines;
    for (const journal::EventRecord& event : events) {
        if (event.type == "asked") {
            lines += line_of(terminal, event, "answer with `squads approve` or `squads deny`") +
                     indented(describe_event(event)) + "\n";
        } else if (event.type != Said::type && event.type != "ended") {
            lines += line_of(terminal, event, printable_line(describe_event(event)));
        }
    }
    return lines;
}

std::string log_lines(const Terminal& terminal, std::span<const journal::EventRecord> events,
                      std::string_view task) {
    std::string lines;
    for (const journal::EventRecord& event : events) {
        if (task.empty() || task == event.task) {
            // Indented, so that no line of an agent's can pass for an event.
            const std::string detail =
                replace_all(printable(trim(describe_event(event))), "\n", "\n         │ ");
            lines += terminal.paint(Tone::Faint, format_local_time(event.at, "%H:%M:%S ")) +
                     line_of(terminal, event, detail);
        }
    }
    return lines;
}

}  // namespace squads::cli
