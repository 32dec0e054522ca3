#include "assistants/profile.hpp"

namespace squads::testing {

std::map<std::string, Profile>& profiles() {
    static std::map<std::string, Profile> all;
    return all;
}

bool add_profile(Profile profile) {
    const std::string name = profile.name;
    return profiles().emplace(name, std::move(profile)).second;
}

}  // namespace squads::testing
