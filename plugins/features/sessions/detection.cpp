#include "detection.hpp"

#include <squads/detector.h>
#include <unistd.h>

#include <squads/support/processes.hpp>
#include <squads/tables.hpp>

namespace squads::sessions {
namespace {

struct Sighting {
    const Rules* rules = nullptr;
    Process process;
    Use use = Use::Unrelated;
};

using Sightings = std::map<pid_t, Sighting>;

std::optional<Sighting> look_at(pid_t pid, const std::vector<const Rules*>& suspects) {
    // Read before the arguments: if the pid is reused in between, its start is then seen to differ.
    const std::optional<Process> process = is_users_own(pid) ? read_process(pid) : std::nullopt;
    const Row arguments = process ? arguments_of(pid) : Row();
    for (const Rules* rules : suspects) {
        if (const Use use = rules->use_of(arguments); process && use != Use::Unrelated) {
            return Sighting{rules, *process, use};
        }
    }
    return std::nullopt;
}

// A launcher keeps its child in its own kernel session, whereas an assistant gives each shell
// command a new one. That tells a part of an assistant from a second assistant that it has run.
Sighting outermost(const Sighting& inner, const Sightings& all) {
    const auto parent = all.find(inner.process.parent);
    const bool is_part =
        parent != all.end() && parent->second.rules == inner.rules &&
        (inner.process.only_forked || inner.process.leader == parent->second.process.leader);
    return is_part ? outermost(parent->second, all) : inner;
}

std::optional<std::string> id_from_file(const IdFile& rule, const Process& process,
                                        const fs::path& home) {
    const std::string moved = environment(rule.variable.c_str());
    const fs::path path = (moved.empty() ? home / rule.user_folder : fs::path(moved)) /
                          replace_all(rule.path, "{pid}", std::to_string(process.pid));
    try {
        const Json said = parse_json(read_file(path, max_input_bytes));
        // A process that was killed leaves its file to the next with that pid.
        const std::string start = replace_all(to_text(said.at(rule.start_key)), "\"", "");
        return start == std::to_string(process.start)
                   ? std::optional(said.at(rule.id_key).get<std::string>())
                   : std::nullopt;
    } catch (const std::exception&) {
        return std::nullopt;
    }
}

std::optional<std::string> last_uuid_in(const std::string& path) {
    constexpr std::string_view shape = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
    const auto found = std::ranges::find_end(path, shape, [](unsigned char letter, char wanted) {
        return wanted == '-' ? letter == '-' : std::isxdigit(letter) != 0;
    });
    return found.empty() ? std::nullopt : std::optional(std::string(found.begin(), found.end()));
}

}  // namespace

Detectors::Detectors(const Host& host) {
    for (const Offer<Json>& offer : offers_of<Json>(host, SQUADS_DETECTOR_V1)) {
        try {
            rules_.push_back(offer.info.get<Rules>());
        } catch (const Json::exception& error) {
            host.warn("skipped the rules of the detector " + offer.plugin + ": " + error.what());
        }
    }
}

std::vector<Assistant> Detectors::among(const std::vector<pid_t>& pids) const {
    Sightings sightings;
    std::unordered_map<std::string, std::vector<const Rules*>> suspects_by_name;
    for (const pid_t pid : pids) {
        const auto [entry, is_new] = suspects_by_name.try_emplace(process_name(pid));
        auto& [name, suspects] = *entry;
        for (size_t at = 0; is_new && at < rules_.size(); ++at) {
            if (rules_[at].may_be_named(name)) {
                suspects.push_back(&rules_[at]);
            }
        }
        if (const auto sighting = suspects.empty() ? std::nullopt : look_at(pid, suspects)) {
            sightings.emplace(pid, *sighting);
        }
    }
    std::map<std::pair<std::uint64_t, pid_t>, Assistant> by_age;
    for (const auto& [pid, sighting] : sightings) {
        if (const Sighting root = outermost(sighting, sightings); root.use == Use::Session) {
            Assistant& assistant = by_age[{root.process.start, root.process.pid}];
            assistant.rules = root.rules;
            assistant.process = root.process;
            assistant.members.push_back(sighting.process);
        }
    }
    std::vector<Assistant> found;
    for (auto& [key, assistant] : by_age) {
        assistant.folder = folder_of(assistant.process.pid);
        found.push_back(std::move(assistant));
    }
    return found;
}

std::vector<Assistant> Detectors::running() const {
    return among(all_pids());
}

std::optional<Assistant> Detectors::nearest_above() const {
    const std::vector<pid_t> lineage = lineage_of(::getppid());
    const std::vector<Assistant> above = among(lineage);
    const auto nearest = std::ranges::min_element(above, {}, [&](const Assistant& assistant) {
        return std::ranges::find(lineage, assistant.process.pid);
    });
    return nearest == above.end() ? std::nullopt : std::optional(*nearest);
}

std::optional<std::string> conversation_of(const Assistant& assistant, const fs::path& home) {
    const Rules& rules = *assistant.rules;
    for (const Process& member : assistant.members) {
        if (auto id = rules.id_file ? id_from_file(*rules.id_file, member, home) : std::nullopt) {
            return id;
        }
        for (const std::string& path :
             rules.id_in_open_file.empty() ? Row() : open_files_of(member.pid)) {
            if (auto id =
                    matches(rules.id_in_open_file, path) ? last_uuid_in(path) : std::nullopt) {
                return id;
            }
        }
    }
    return std::nullopt;
}

}  // namespace squads::sessions
