#include "access.hpp"

#include <fnmatch.h>
#include <unistd.h>

#include <charconv>

#include "layout.hpp"

namespace squads::sandbox {
namespace {

constexpr const char* harmless_variables[] = {
    "PATH",        "HOME",     "USER",       "LOGNAME",    "SHELL",
    "TERM",        "LANG",     "LANGUAGE",   "LC_*",       "TZ",
    "CI",          "NO_COLOR", "XDG_*_HOME", "SSL_CERT_*", "NODE_EXTRA_CA_CERTS",
    "DO_NOT_TRACK"};

bool is_word_character(char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

// As in `env_key = "NAME"`, "{env:NAME}" and "$NAME".
bool mentions(std::string_view text, std::string_view name) {
    for (size_t at = text.find(name); at != text.npos; at = text.find(name, at + 1)) {
        const size_t end = at + name.size();
        if (at > 0 && std::string_view("\"'$:{").find(text[at - 1]) != text.npos &&
            end < text.size() && std::string_view("\"'}").find(text[end]) != text.npos) {
            return true;
        }
    }
    return false;
}

// The URLs that follow base_url, baseURL or api_base, outside comments.
std::set<Endpoint> endpoints_named_in(std::string_view text) {
    std::set<Endpoint> found;
    for (const std::string_view line : split(text, '\n')) {
        const bool is_comment = trim(line).starts_with('#') || trim(line).starts_with("//");
        for (size_t at = line.find("http"); !is_comment && at != line.npos;
             at = line.find("http", at + 1)) {
            std::string_view key = line.substr(0, at);
            while (!key.empty() && !is_word_character(key.back())) {
                key.remove_suffix(1);
            }
            std::string name = fold_case(key.substr(key.size() - std::min<size_t>(key.size(), 9)));
            std::erase_if(name, [](char letter) { return letter == '_' || letter == '-'; });
            const auto endpoint =
                parse_endpoint(line.substr(at, line.find_first_of("\"' \r", at) - at));
            if (endpoint && (name.ends_with("baseurl") || name.ends_with("apibase"))) {
                found.insert(*endpoint);
            }
        }
    }
    return found;
}

std::string text_of_settings(const Needs& needs) {
    std::string text;
    for (const fs::path& path : settings_of(needs)) {
        if (is_file(path) && path.extension() != ".md") {
            text += read_file(path, max_input_bytes) + "\n";
        }
    }
    return text;
}

bool matches_any(const auto& patterns, const std::string& name) {
    return std::ranges::any_of(patterns, [&](const std::string& pattern) {
        return ::fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
    });
}

// Such as JAVA_HOME, or the CARGO_HOME of a toolchain that is shown.
bool is_path_of_tools(const SandboxSettings& asked, const std::string& name,
                      const std::string& value) {
    return (name.ends_with("HOME") || name.ends_with("PATH") || name.ends_with("ROOT") ||
            name.ends_with("DIR") || name == "VIRTUAL_ENV") &&
           (is_in_system(value) || is_toolchain(asked, value));
}

}  // namespace

bool Endpoint::is_loopback() const {
    return host == "localhost" || host == "[::1]" ||
           (host.starts_with("127.") && host.find_first_not_of("0123456789.") == host.npos);
}

std::optional<Endpoint> parse_endpoint(std::string_view text) {
    Endpoint endpoint{.port = text.starts_with("http://") ? 80 : 443};
    if (const size_t scheme = text.find("://"); scheme != text.npos) {
        text.remove_prefix(scheme + 3);
    }
    text = trim(text.substr(0, text.find_first_of("/?#")));
    text.remove_prefix(text.rfind('@') + 1);
    if (const size_t colon = text.rfind(':'); colon != text.npos && !text.ends_with(']')) {
        const auto [end, error] =
            std::from_chars(&text[colon] + 1, text.data() + text.size(), endpoint.port);
        if (error != std::errc() || end != text.data() + text.size()) {
            return std::nullopt;
        }
        text = text.substr(0, colon);
    }
    endpoint.host = fold_case(text);
    const std::string_view name = text.substr(text.starts_with("*.") ? 2 : 0);
    const bool is_host = !name.empty() && std::ranges::all_of(name, [&](char letter) {
        return is_word_character(letter) ||
               std::string_view(text.starts_with('[') ? "[:.]" : ".-").find(letter) != text.npos;
    });
    return is_host && endpoint.port > 0 && endpoint.port < 65536 ? std::optional(endpoint)
                                                                 : std::nullopt;
}

bool is_proxy_variable(std::string_view name) {
    const std::string folded = fold_case(name);
    return folded == "http_proxy" || folded == "https_proxy" || folded == "no_proxy" ||
           folded == "all_proxy";
}

Access access_of(const Dispatch& dispatch) {
    const SandboxSettings& asked = dispatch.venue.sandbox;
    const Needs& needs = dispatch.needs;
    std::string settings = text_of_settings(needs);
    std::map<std::string, std::string> all;
    for (char** entry = environ; *entry != nullptr; ++entry) {
        const std::string_view text = *entry;
        all.emplace(text.substr(0, text.find('=')), text.substr(text.find('=') + 1));
    }
    for (const auto& [name, value] : dispatch.environment) {
        value ? void(all[name] = *value) : void(all.erase(name));
    }
    for (const auto& [name, value] : all) {
        if (matches_any(needs.variables, name)) {
            settings += fmt::format("{}={}\n", name, value);
        }
    }
    Access access{.endpoints = endpoints_named_in(settings)};
    for (const auto& [name, value] : all) {
        if (dispatch.environment.contains(name) || matches_any(harmless_variables, name) ||
            matches_any(needs.variables, name) || matches_any(asked.variables, name) ||
            is_proxy_variable(name) || is_path_of_tools(asked, name, value) ||
            mentions(settings, name)) {
            access.variables[name] = value;
        }
    }
    Row hosts = access.endpoints.empty() ? needs.hosts : Row();
    if (const auto ollama = access.variables.find("OLLAMA_HOST");
        ollama != access.variables.end()) {
        const std::string& host = ollama->second;
        hosts.push_back(replace_all(host, "0.0.0.0", "localhost") +
                        (host.find(':') == host.npos ? ":11434" : ""));
    }
    hosts.insert(hosts.end(), asked.hosts.begin(), asked.hosts.end());
    for (const std::string& host : hosts) {
        const std::optional<Endpoint> endpoint = parse_endpoint(host);
        if (!endpoint) {
            throw invalid("sandbox",
                          "`sandbox.hosts` has '" + clip(host, 100) + "', which is no host",
                          "Write it as example.com, example.com:8080 or *.example.com.");
        }
        access.endpoints.insert(*endpoint);
    }
    // Both would be the same port inside.
    std::erase_if(access.endpoints, [&](const Endpoint& endpoint) {
        return endpoint.host == "127.0.0.1" &&
               access.endpoints.contains({"localhost", endpoint.port});
    });
    return access;
}

}  // namespace squads::sandbox
