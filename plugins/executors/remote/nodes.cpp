#include "nodes.hpp"

#include <fmt/format.h>

namespace squads::remote {

// FNV-1a.
std::string digest_of(std::string_view text) {
    std::uint64_t hash = 0xcbf29ce484222325;
    for (const unsigned char byte : text) {
        hash = (hash ^ byte) * 0x100000001b3;
    }
    return fmt::format("{:016x}", hash);
}

Nodes::Nodes(const Dispatch& dispatch, const Survey& survey)
    : is_cluster_(survey.target.is_cluster()),
      is_setup_(survey.has_setup && dispatch.purpose == "setup"),
      lost_(dispatch.spare + "/lost-nodes"),
      prepared_(dispatch.spare + "/prepared/" + digest_of(dispatch.directory.native())) {}

// The controller goes on placing jobs on a dead node until SlurmdTimeout, five minutes by default.
Row Nodes::placing() const {
    constexpr std::chrono::minutes shunned_for(10);
    Row lost = names_in(lost_);
    std::erase_if(lost, [&](const std::string& node) {
        std::error_code gone;
        const auto time = fs::last_write_time(lost_ / node, gone);
        return gone || time + shunned_for < fs::file_time_type::clock::now();
    });
    const std::string prepared = is_setup_ ? "" : read_file_if_present(prepared_).value_or("");
    if (!prepared.empty() && std::ranges::count(lost, prepared) == 0) {
        return {"--nodelist=" + prepared};
    }
    return lost.empty() ? Row() : Row{fmt::format("--exclude={}", fmt::join(lost, ","))};
}

void Nodes::arrive(const std::string& node) const {
    if (is_cluster_ && is_setup_) {
        make_folders(prepared_.parent_path());
        replace_file(prepared_, node);
    }
}

void Nodes::lose(const std::string& node, std::string_view said) const {
    if (is_cluster_ && is_plain_name(node)) {
        make_folders(lost_);
        write_file(lost_ / node, "\n");
    } else if (std::error_code ignored; said.find("Unable to allocate") != said.npos) {
        fs::remove_all(lost_, ignored);  // No other node is left.
        fs::remove(prepared_, ignored);
    }
}

}  // namespace squads::remote
