// Changes to a config file. Each is checked before the file changes.
#pragma once

#include <squads/support/trust.hpp>

namespace squads::config {

struct EditRequest {
    std::string key;
    Json value;  // As it is typed, or with its proper type.
    std::string squad;
    bool user = false;
    bool dry_run = false;
    std::string revision;  // If it is given, the file must still be as it was read.
    SQUADS_FIELDS(key, value, squad, user, dry_run, revision)
};

Reply set_value(const Host& host, const EditRequest& request);
Reply unset_value(const Host& host, const EditRequest& request);

struct TextRequest {
    bool user = false;
    std::optional<std::string> text;
    std::string revision;
    SQUADS_FIELDS(user, text, revision)
};

// The whole file, for an editor.
Reply read_text(const Host& host, const TextRequest& request);
Reply save_text(const Host& host, const TextRequest& request);

// The programs and folders that the project's config names.
Reply items_to_trust(const Host& host, const Nothing&);

// Nothing needs no trust.
bool is_trusted(const Places& places, const std::optional<TrustItem>& item);

void require_squad_key(const std::string& key, bool user);

}  // namespace squads::config
