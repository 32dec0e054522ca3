// Takes secrets out of text that is about to be kept or sent (library squads-masking).
#pragma once

#include <squads/support/service_settings.hpp>

namespace squads {

class Masker {
public:
    // It knows the user's stored credentials, and the variables and settings with a secret's name.
    Masker(const Host& host, const ServiceSettings& settings);

    // Each of those, and whatever has the shape of a secret, becomes "[secret]". Masking the result
    // changes nothing.
    std::string mask(std::string text) const;

private:
    std::vector<std::string> known_;  // The longest first.
};

}  // namespace squads
