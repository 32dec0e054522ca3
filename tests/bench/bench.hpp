// Times commands in turns, so that whatever else the machine does slows them all alike.
#pragma once

#include "support/scratch.hpp"

namespace squads::testing {

class Bench : public Scratch {
public:
    struct Command {
        Words argv;
        std::function<void()> before;  // Not timed.
    };

    Command product(Words arguments) const;

    // The median milliseconds of each, after one round that is not counted. Throws if one fails.
    std::vector<double> time(const std::vector<Command>& commands, int rounds);

    // Reports a command's time as a multiple of `node -e 0`, and returns it in milliseconds.
    double against_node(const std::string& work, const Command& command,
                        std::optional<double> target, int rounds = 30);
};

// One row of the table. A target is an upper bound.
void report(const std::string& work, const std::string& measured, double figure, const char* unit,
            std::optional<double> target);

// Defining one adds rows to the table.
struct Group {
    Group(const char* name, void (*measure)()) noexcept;
};

}  // namespace squads::testing
