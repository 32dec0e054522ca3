// Where stories and plans are in .squad/, and what they may be called.
#pragma once

#include <squads/host.hpp>
#include <squads/support/files.hpp>

namespace squads::stories {

struct Layout {
    fs::path project;

    fs::path root() const { return project / ".squad"; }
    fs::path stories() const { return root() / "stories"; }
    fs::path plans() const { return root() / "plans"; }
    fs::path trash() const { return root() / ".trash"; }
    fs::path index() const { return plans() / "00-index.md"; }
    fs::path overview(const std::string& feature) const {
        return plans() / feature / "00-overview.md";
    }

    // Whoever numbers, creates or moves anything here holds it.
    Descriptor lock() const;

    // Creates a folder below root(). A link on the way is refused: a cloned project may have one
    // that leads anywhere.
    void make(const fs::path& folder) const;
};

// Lower case, with one '-' for each run of anything but letters and digits; 80 characters at most.
std::string slug_of(std::string_view text);

// "07"
std::string format_number(int number);

// A story's or a plan's bytes. A link is refused, since its target would be handed to a model.
std::string read_own_file(const fs::path& path);

// Changes with the bytes.
std::string revision_of(std::string_view bytes);

// The patterns that keep private files out of git go into .squad/.gitignore, as an uncommitted edit
// to the project's own would be in the way of an agent's. Those that it has already are left out.
Row missing_ignore_patterns(const Layout& layout);
void keep_ignore_patterns(const Layout& layout);

}  // namespace squads::stories
