// A kind of workspace for work that is to be published.
#pragma once

namespace squads {

// As a plan's default: worktrees that start from HEAD, without the user's uncommitted changes.
inline constexpr const char* clean_worktree_kind = "clean-worktree";

}  // namespace squads
