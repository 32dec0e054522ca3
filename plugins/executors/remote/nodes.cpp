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

Nodes::Nodes(const Dispatch& dispatch)
    : dispatch_(dispatch),
      is_cluster_(dispatch.venue.executor == slurm),
      is_setup_(dispatch.purpose == "setup" && dispatch.stand_in.empty()),
      lost_(dispatch.spare + "/lost-nodes"),
      prepared_(dispatch.spare + "/prepared/" +
                digest_of(fs::canonical(dispatch.directory).native())),
      setup_(prepared_.native() + ".json") {}

// The controller goes on placing jobs on a dead node until SlurmdTimeout, five minutes by default.
Row Nodes::lost() const {
    constexpr std::chrono::minutes shunned_for(10);
    Row nodes = names_in(lost_);
    std::erase_if(nodes, [&](const std::string& node) {
        std::error_code gone;
        const auto time = fs::last_write_time(lost_ / node, gone);
        return gone || time + shunned_for < fs::file_time_type::clock::now();
    });
    return nodes;
}

std::string Nodes::prepared() const {
    const std::string node = is_setup_ ? "" : read_file_if_present(prepared_).value_or("");
    return std::ranges::count(lost(), node) == 0 ? node : "";
}

Row Nodes::placing() const {
    if (const std::string node = prepared(); is_cluster_ && !node.empty()) {
        return {"--nodelist=" + node};
    }
    const Row nodes = lost();
    return nodes.empty() ? Row() : Row{fmt::format("--exclude={}", fmt::join(nodes, ","))};
}

std::optional<Dispatch> Nodes::setup_to_repeat() const {
    if (is_setup_ || !is_file(setup_) || !prepared().empty()) {
        return std::nullopt;
    }
    const std::string text = read_file(setup_);
    return from_text<Dispatch>(
        replace_all(text, from_text<Dispatch>(text).scratch, dispatch_.scratch));
}

void Nodes::finish(const std::string& node) const {
    if (is_setup_) {
        make_folders(prepared_.parent_path());
        replace_file(setup_, to_text(dispatch_));
        replace_file(prepared_, node);
    }
}

void Nodes::lose(const std::string& node, std::string_view said) const {
    std::error_code ignored;
    fs::remove(prepared_, ignored);
    if (is_cluster_ && is_plain_name(node)) {
        make_folders(lost_);
        write_file(lost_ / node, "\n");
    } else if (said.find("Unable to allocate") != said.npos || is_unavailable(said)) {
        fs::remove_all(lost_, ignored);  // No other node may be left.
    }
}

bool is_unavailable(std::string_view said) {
    return said.find("Required node not available") != said.npos;
}

}  // namespace squads::remote
