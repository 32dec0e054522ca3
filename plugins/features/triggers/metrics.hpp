// The rows of latest_metrics: the product's own figures, and those that the user records.
#pragma once

#include "store.hpp"

namespace squads::triggers {

// Stores those of our own figures that have changed, for conditions to read.
void refresh_metrics(const Host& host, Store& store);

struct MetricRequest {
    std::string name;
    std::string value;
    SQUADS_FIELDS(name, value)
};

Reply set_metric(const Host& host, const MetricRequest& request);
Reply list_metrics(const Host& host, const Nothing&);

}  // namespace squads::triggers
