// What the couriers of one run tell each other about a cluster's nodes, in files. Slurm does the
// placing; these only keep a launch from a node that is gone, or with the files that it needs.
#pragma once

#include "target.hpp"

namespace squads::remote {

// A short name for a file or a folder that stands for a longer text.
std::string digest_of(std::string_view text);

// Whether srun says that it is waiting for a node that is down.
bool is_unavailable(std::string_view said);

class Nodes {
public:
    explicit Nodes(const Dispatch& dispatch);

    // Options for srun.
    Row placing() const;

    // The directory's last `setup`, if what that made has been lost with its machine.
    std::optional<Dispatch> setup_to_repeat() const;

    // The launch has succeeded there.
    void finish(const std::string& node) const;

    // `node` is empty if no node is known to be at fault. `said` is from srun.
    void lose(const std::string& node, std::string_view said) const;

private:
    Row lost() const;
    std::string prepared() const;

    const Dispatch& dispatch_;
    bool is_cluster_;
    bool is_setup_;
    fs::path lost_;
    fs::path prepared_;  // Names the node on which `setup` last ran for this directory.
    fs::path setup_;
};

}  // namespace squads::remote
