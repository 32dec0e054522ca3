#pragma once

#include <sys/types.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace squads {

// Changes to this process's variables. One without a value is removed.
using Environment = std::map<std::string, std::optional<std::string>>;

// Starts a program in a session of its own, with `descriptors` as its 0, 1, 2, ... and no others.
pid_t spawn(const std::vector<std::string>& argv, const Environment& changes,
            const std::vector<int>& descriptors);

}  // namespace squads
