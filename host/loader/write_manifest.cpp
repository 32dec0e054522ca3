// manifest LIBRARY [FILE]
//
// Loads a plugin and writes its manifest. The build runs it for each plugin, and the host runs it
// without FILE to try a plugin out where a crash does no harm.
//
// manifest --digest FILE MANIFEST...
#include <fmt/format.h>

#include "loader/digest.hpp"
#include "loader/library.hpp"

int main(int argc, char** argv) {
    using namespace squads;
    const bool digests = argc > 2 && argv[1] == std::string_view("--digest");
    if (argc != 2 && argc != 3 && !digests) {
        std::fputs("usage: manifest LIBRARY [FILE]\n", stderr);
        return 2;
    }
    try {
        if (digests) {
            replace_file(argv[2], loader::Digest::make({argv + 3, argv + argc}));
            return 0;
        }
        const loader::Manifest manifest =
            loader::describe(loader::load_library(fs::absolute(argv[1])));
        if (argc == 3) {
            replace_file(argv[2], to_text(manifest) + "\n");
        }
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 1;
    }
}
