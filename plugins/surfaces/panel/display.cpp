#include "display.hpp"

#include <poll.h>
#include <unistd.h>

#include <squads/support/format.hpp>
#include <squads/support/tui/terminal.hpp>

#include "view/keys.hpp"
#include "view/screen.hpp"

namespace squads::panel {

bool display(State& state, Mailbox<Request>& requests, Mailbox<Update>& updates) {
    // First, so that ncurses finds the signals taken and installs no handlers of its own.
    const Signals signals;
    Terminal terminal;
    state.size = Terminal::measure();
    std::optional<Interest> told;
    const auto tell_interest = [&] {
        if (told != interest_of(state)) {
            requests.post(told.emplace(interest_of(state)));
        }
    };
    while (!state.closed) {
        tell_interest();
        state.now = now_ms();
        terminal.draw(render(state));

        std::array<pollfd, 3> sources{{{STDIN_FILENO, POLLIN},
                                       {signals.descriptor(), POLLIN},
                                       {updates.descriptor(), POLLIN}}};
        ::poll(sources.data(), sources.size(), is_ticking(state) ? 1000 : -1);
        if ((sources[0].revents & ~POLLIN) != 0 || !Terminal::obey(signals, state.size)) {
            return false;
        }
        // Keys come before updates, so that they act on what was on the screen.
        for (std::optional<Key> key; !state.closed && (key = terminal.read_key());) {
            if (std::optional<Action> action = press(state, *key)) {
                requests.post(std::move(*action));
            }
            tell_interest();
        }
        state.now = now_ms();
        for (Update& update : updates.take()) {
            take_in(state, std::move(update));
        }
    }
    return true;
}

}  // namespace squads::panel
