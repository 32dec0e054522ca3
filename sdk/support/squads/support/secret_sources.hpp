// Where secrets come from. It is for the commands that manage them; others want secrets.hpp.
#pragma once

#include <squads/support/secrets.hpp>
#include <squads/support/trust.hpp>
#include <squads/support/yaml_tree.hpp>

namespace squads {

enum class ServiceKind { Tracker, Planner, Login, Registry };
SQUADS_ENUM(ServiceKind, "tracker", "planner", "login", "registry")

struct Service {
    std::string name;
    ServiceKind kind = ServiceKind::Tracker;
    std::string server;  // The public one, if there is one.
    Row variables;
    Row host_variables;
    std::string user_variable;
    std::map<std::string, std::string> detail_variables;
    KeyPath old_key;  // Where squad-kit's secrets.yaml has it.
    SQUADS_FIELDS(name, kind, server, variables, host_variables, user_variable, detail_variables,
                  old_key)
};

const std::vector<Service>& known_services();

// One that is not known is a plugin's.
Service service_named(std::string_view name);

// The server that the environment or the user's own config names, else the public one.
std::string named_address(const Places& places, const Service& service);

// The origin under which a service's secret for that address is kept.
std::string origin_for(const Service& service, std::string_view address);

// A text from config.yaml, the project's winning. Empty if neither has it.
std::string configured_text(const Places& places, const KeyPath& keys);

// The same from the user's own file alone. A list or a map in its place is an Error.
std::string users_text(const Places& places, const KeyPath& keys);

// squad-kit's variable for whichever tracker or provider is chosen.
struct SharedKey {
    ServiceKind kind;
    std::string variable;
    KeyPath choice;
};

const std::vector<SharedKey>& shared_keys();

// The service that is given it: the one that the user's config chooses, else the one whose keys
// look like it, else the one that the project chooses, if that is trusted. Empty if there is none.
std::string owner_of(const Places& places, const SharedKey& key);

// The project's choice, if it makes one.
std::optional<TrustItem> projects_choice(const Places& places, const SharedKey& key);

std::optional<Credential> credential_in_environment(const Places& places, const Service& service);

struct SecretsFile {
    fs::path path;
    std::string label;      // A Credential's source.
    bool is_users = false;  // Any other has only squad-kit's keys.
};

SecretsFile users_secrets(const Places& places);

// Those that exist, the user's first.
std::vector<SecretsFile> secrets_files(const Places& places);

// Whether git tracks it, or cannot say. It may then be a stranger's.
bool is_tracked(const SecretsFile& file);

bool awaits_trust(const Places& places, const SecretsFile& file);

// Why the project's file is not used. Empty if it is, or if there is none.
std::string why_passed_over(const Places& places);

// Where `doctor --fix` keeps projects' files, each as NAME/.squad/secrets.yaml.
fs::path moved_folder(const Places& places);

struct StoredCredential : Credential {
    KeyPath key;
};

// `bytes` are the file's. Its errors give the line, and quote nothing.
std::vector<StoredCredential> credentials_in(const Places& places, const SecretsFile& file,
                                             std::string_view bytes);

}  // namespace squads
