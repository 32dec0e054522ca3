// The project's runs that are going on, for a status line and for a widget.
#pragma once

#include <squads/host.hpp>

namespace squads::hooks {

// One line, or nothing if no run is going on.
Reply status_line(const Host& host, const Nothing& request);

// Prints a line of JSON at once and after each change, until stdin ends.
Reply watch_widget(const Host& host, const Nothing& request);

}  // namespace squads::hooks
