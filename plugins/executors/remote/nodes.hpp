// What the couriers of one run tell each other about a cluster's nodes, in files. Slurm does the
// placing; these only keep a launch from a node that is gone, or with the files that it needs.
#pragma once

#include "target.hpp"

namespace squads::remote {

// A short name for a file or a folder that stands for a longer text.
std::string digest_of(std::string_view text);

class Nodes {
public:
    Nodes(const Dispatch& dispatch, const Survey& survey);

    // Options for srun.
    Row placing() const;

    void arrive(const std::string& node) const;

    // `node` is empty if no node is known to be at fault. `said` is from srun.
    void lose(const std::string& node, std::string_view said) const;

private:
    bool is_cluster_;
    bool is_setup_;
    fs::path lost_;
    fs::path prepared_;  // Names the node on which `setup` last ran for this directory.
};

}  // namespace squads::remote
