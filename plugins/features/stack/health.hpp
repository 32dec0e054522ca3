#pragma once

#include "stack.hpp"

namespace squads::stack {

struct Patient {
    const Service* service;
    std::string address;
};

// Asks all at once, and takes little more than `timeout_ms` even if a plugin overruns it.
std::vector<service::Verdict> probe_all(const Host& host, const std::vector<Patient>& patients,
                                        std::int64_t timeout_ms);

struct HealthRequest {
    bool verbose = false;
    double timeout = 2;
    SQUADS_FIELDS(verbose, timeout)
};

Reply health(const Host& host, const HealthRequest& request);

}  // namespace squads::stack
