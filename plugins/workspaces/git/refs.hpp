// The refs of a run. They are all that a resume, `land`, `undo` and `gc` need to know of it.
#pragma once

#include <fmt/format.h>

#include <cctype>
#include <string>

namespace squads::git {

inline constexpr std::string_view private_refs = "refs/squads/";

// Of a base that is not the user's own commit.
inline constexpr std::string_view uncommitted_subject = "Uncommitted changes before the run";

struct RunRefs {
    std::string id;

    // Only accepted work, in one line from `base`. It is made when the first is.
    std::string branch_name() const { return "squads/" + id; }
    std::string branch() const { return "refs/heads/" + branch_name(); }

    std::string folder() const { return fmt::format("{}{}/", private_refs, id); }
    std::string base() const { return folder() + "base"; }

    // The base again, named after the branch that the user was on.
    std::string begun_on(const std::string& branch) const {
        return folder() + "on-" + escape(branch);
    }

    // A task's latest files, in one commit on the branch's commit that they started from.
    std::string work(const std::string& task) const { return folder() + "work/" + escape(task); }

    // What a command had changed when it was started again.
    std::string earlier(const std::string& task, int attempt) const {
        return fmt::format("{}earlier/{}-{}", folder(), escape(task), attempt);
    }

    // The states of the user's checkout, for tasks that edit it.
    std::string checkout() const { return folder() + "checkout"; }

    std::string landed() const { return folder() + "landed"; }  // How far along the branch.
    std::string undone() const { return folder() + "undone"; }  // How far along `checkout`.
    std::string head_before() const { return folder() + "head-before"; }  // HEAD, around landing.
    std::string head_after() const { return folder() + "head-after"; }
    std::string files_before() const { return folder() + "files-before"; }  // A land or an undo.

    // The commit for its pull request, and how far along the branch that goes.
    std::string proposed() const { return folder() + "proposed"; }
    std::string proposed_up_to() const { return folder() + "proposed-up-to"; }
    std::string published() const { return folder() + "published"; }  // As far as one has it.

    static std::string escape(const std::string& name) {
        std::string escaped;
        for (const unsigned char letter : name) {
            escaped += std::isalnum(letter) != 0 || letter == '-' || letter == '_' || letter == '+'
                           ? std::string(1, static_cast<char>(letter))
                           : fmt::format("%{:02X}", letter);
        }
        return escaped;
    }
};

}  // namespace squads::git
