// The model's three tools, and the budget that they share.
#pragma once

#include "dialect.hpp"
#include "project_files.hpp"

namespace squads::api {

class Tools {
public:
    Tools(const AttemptSpec& spec, const Settings& settings);

    static Json definitions();

    // Fills in its result. What goes wrong is the model's to hear, so it does not throw.
    void run(ToolUse& use);

    bool is_spent() const { return reads_left_ <= 0 || bytes_left_ <= 0; }

private:
    std::string result_of(const ToolUse& use);

    const AttemptSpec& spec_;
    ProjectFiles files_;
    std::int64_t reads_left_;
    std::int64_t bytes_left_;
};

}  // namespace squads::api
