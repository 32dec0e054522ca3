// What must not reach a model, told by its name or by its content.
#pragma once

#include <string>
#include <string_view>

namespace squads::api {

// `path` is from the project's root.
bool is_secret_path(std::string_view path);

// Without private keys, words shaped like a known service's token, and the secrets in this
// process's environment, where trackers' and registries' are not. Lines keep their numbers.
std::string without_secrets(std::string text);

}  // namespace squads::api
