// Checks, without a model, that what a plan says is in the project is there.
#pragma once

#include <squads/host.hpp>
#include <squads/support/files.hpp>

namespace squads::stories {

enum class FindingKind { MissingPath, LineRangeTooLarge, SymbolNotFound, MalformedMetadata };
SQUADS_ENUM(FindingKind, "missing_path", "line_range_too_large", "symbol_not_found",
            "malformed_metadata")

struct Finding {
    FindingKind kind = FindingKind::MissingPath;
    size_t line = 0;  // Of the plan; 0 is the whole.
    std::string path;
    std::string detail;
    SQUADS_FIELDS(kind, line, path, detail)
};

using Findings = std::vector<Finding>;

// The paths below a folder that git does not ignore, without our own.
Row project_files(const Host& host, const fs::path& workspace);

// `files` is for paths that are cited by their endings alone.
Findings check_citations(std::string_view plan, const fs::path& workspace, const Row& files);

}  // namespace squads::stories
