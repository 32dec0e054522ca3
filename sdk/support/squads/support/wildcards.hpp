#pragma once

#include <glob.h>

#include <string>
#include <vector>

namespace squads {

// The paths that a pattern with a shell's wildcards gives from a folder, whose own name has none.
inline std::vector<std::string> paths_matching(const std::string& folder,
                                               const std::string& pattern) {
    std::string whole;
    for (const char letter : folder) {
        whole.append(
            std::string_view("*?[\\").find(letter) == std::string_view::npos ? "" : "\\") += letter;
    }
    glob_t found{};
    ::glob((whole + "/" + pattern).c_str(), GLOB_NOSORT, nullptr, &found);
    std::vector<std::string> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
    ::globfree(&found);
    return paths;
}

}  // namespace squads
