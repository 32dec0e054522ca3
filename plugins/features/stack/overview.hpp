// The operations that change nothing and ask no service.
#pragma once

#include "stack.hpp"

namespace squads::stack {

struct LogsRequest {
    std::string service;
    size_t lines = 50;
    SQUADS_FIELDS(service, lines)
};

std::string log_of(const Stack& stack, const Service& service, size_t lines);

Reply service_names(const Host& host, const Nothing& request);
Reply settings(const Host& host, const Nothing& request);
Reply exports(const Host& host, const Nothing& request);
Reply status(const Host& host, const Nothing& request);
Reply logs(const Host& host, const LogsRequest& request);

}  // namespace squads::stack
