// A conversation on disk, so that a later attempt does not pay for it again.
#pragma once

#include <filesystem>

#include "dialect.hpp"

namespace squads::api {

class History {
public:
    History(const AttemptSpec& spec, const Settings& settings);

    // That which the spec names, if any. Throws a Halt if it is gone.
    std::vector<Message> load() const;

    // The text of the model's thinking is left out.
    void save(std::vector<Message> messages);

private:
    std::filesystem::path folder_;
    std::string id_;
    std::string author_;
    bool reported_ = false;
};

}  // namespace squads::api
