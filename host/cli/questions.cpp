#include "cli/questions.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <termios.h>
#include <unistd.h>

#include "cli/progress.hpp"

namespace squads::cli {

Questions::Questions(runner::Loop& loop, LiveTable& table, journal::Journal& journal,
                     const journal::Snapshot& snapshot)
    : loop_(loop), table_(table), journal_(journal), snapshot_(snapshot) {
    // In the background, reading it would stop the process.
    if (::tcgetpgrp(STDIN_FILENO) == ::getpgrp()) {
        keyboard_ = Descriptor(::open("/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC));
    }
}

void Questions::update() {
    const auto& tasks = snapshot_.tasks;
    if (!asked_.task.empty() &&
        std::ranges::find(tasks, asked_.task, &journal::TaskRecord::name)->question ==
            asked_.other) {
        return;
    }
    const auto asking =
        std::ranges::find_if(tasks, [](const auto& task) { return !task.question.empty(); });
    asked_ =
        asking == tasks.end() ? Order() : Order{.task = asking->name, .other = asking->question};
    typing_.reset();
    table_.release();
    if (asking == tasks.end()) {
        return;
    }
    const std::string question = fmt::format("{} needs your approval:\n\n{}\n\n",
                                             printable_line(asked_.task), indented(asked_.other));
    if (!keyboard_) {
        table_.write_above(
            question +
            fmt::format("Answer with `squads approve {0} {1}` or `squads deny {0} {1}`.\n\n",
                        snapshot_.run.id, printable_line(shell_quote(asked_.task))));
        return;
    }
    ::tcflush(keyboard_.get(), TCIFLUSH);  // What was typed earlier was no answer to this.
    table_.hold(question + "Approve? Type y, n, or what should change: ");
    typing_ = loop_.when_readable(keyboard_.get(), [this] { read_answer(); });
}

void Questions::read_answer() {
    char bytes[4096];
    const ssize_t count = ::read(keyboard_.get(), bytes, sizeof bytes);
    const std::string line(trim({bytes, static_cast<size_t>(std::max<ssize_t>(count, 0))}));
    if (line.empty() && (count > 0 || (count < 0 && errno == EAGAIN))) {
        return;
    }
    Order order = asked_;
    const std::string word = fold_case(line);
    order.verb = word == "y" || word == "yes" ? Verb::Approve : Verb::Decline;
    order.text = order.verb == Verb::Approve || word == "n" || word == "no" ? "" : line;
    journal_.post(snapshot_.run.number,
                  {.kind = MessageKind::Orders, .text = to_text(std::vector{order})});
    typing_.reset();
}

}  // namespace squads::cli
