#include <unistd.h>

#include <squads/support/masking.hpp>
#include <squads/support/secret_shapes.hpp>
#include <squads/support/secrets.hpp>

namespace squads {
namespace {

constexpr std::string_view placeholder = "[secret]";
constexpr size_t npos = std::string_view::npos;

bool is_word_letter(char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_' || letter == '-';
}

bool has_digit(std::string_view text) {
    return text.find_first_of("0123456789") != npos;
}

// DB_PASSWORD, apiKey, --token
bool names_a_secret(std::string_view name) {
    constexpr std::string_view endings[] = {"password",  "passwd",     "passphrase", "_pass",
                                            "_pwd",      "secret",     "token",      "_key",
                                            "-key",      "_key_base",  "apikey",     "secretkey",
                                            "accesskey", "privatekey", "accountkey", "signingkey",
                                            "_pat",      "credential", "credentials"};
    return name == "Pwd" || std::ranges::any_of(endings, [&](std::string_view ending) {
               return name.size() >= ending.size() &&
                      starts_with_folded(name.substr(name.size() - ending.size()), ending);
           });
}

bool is_token(std::string_view word) {
    constexpr std::string_view prefixes[] = {"AKIA",     "ASIA",     "xoxb-",    "xoxp-", "xoxa-",
                                             "xapp-",    "glpat-",   "npm_",     "pypi-", "hf_",
                                             "sk_live_", "rk_live_", "sk_test_", "whsec_"};
    return word.size() >= 20 &&
           (!first_token_in(word).empty() ||
            (has_digit(word) && std::ranges::any_of(prefixes, [&](std::string_view prefix) {
                 return word.starts_with(prefix);
             })));
}

size_t end_of(std::string_view text, size_t from, std::string_view stops) {
    return std::min(text.find_first_of(stops, from), text.size());
}

constexpr std::string_view value_stops = " \t\r\n\"'`";

Span value_from(std::string_view text, size_t begin) {
    return {begin, end_of(text, begin, value_stops)};
}

// Nothing unless a quote begins there. In JSON within JSON, it has a backslash before it.
std::optional<Span> quoted_value(std::string_view text, size_t begin) {
    if (text.substr(begin).starts_with("\\\"")) {
        return Span{begin + 2, std::min(text.find("\\\"", begin + 2), end_of(text, begin, "\n"))};
    }
    if (begin < text.size() && std::string_view("\"'`").find(text[begin]) != npos) {
        return Span{begin + 1, end_of(text, begin + 1, std::string{text[begin], '\n'})};
    }
    return std::nullopt;
}

// The value after a secret's name. Prose, as in "the token: expired", is told from a value by its
// letters.
Span assigned_value(std::string_view text, std::string_view name, size_t after) {
    const size_t sign = std::min(text.find_first_not_of("\\\"'*` \t", after), text.size());
    const bool assigns = sign < text.size() && (text[sign] == '=' || text[sign] == ':');
    const bool says_is = text.substr(after).starts_with(" is ");
    if (!assigns && !says_is && !name.starts_with("--")) {
        return {};
    }
    const size_t skipped = assigns ? sign + 1 : after + (says_is ? 3 : 0);
    const size_t begin = std::min(text.find_first_not_of("=>* \t", skipped), text.size());
    if (const std::optional<Span> quoted = quoted_value(text, begin)) {
        return *quoted;
    }
    const Span value = value_from(text, begin);
    const std::string_view letters = value.of(text);
    const bool is_variable = assigns && text[sign] == '=' && begin == after + 1;
    const bool is_password = assigns && find_folded(name, "pass") != npos;
    const bool is_long = letters.size() >= 6 && (is_variable || is_password || has_digit(letters));
    return !letters.starts_with('$') && (is_long || (is_variable && is_password)) ? value : Span{};
}

// scheme://user:PASSWORD@host. A slash ends the search only after what may be a host and a port.
Span password_in_url(std::string_view text, size_t begin) {
    const std::string_view url = value_from(text, begin).of(text);
    const size_t colon = url.find_first_of(":/[");
    if (colon == npos || url[colon] != ':') {
        return {};
    }
    const size_t slash = url.find('/');
    size_t at = url.substr(0, slash).rfind('@');
    if (at == npos && url.find_first_not_of("0123456789", colon + 1) != slash) {
        at = url.find('@');
    }
    return at != npos && colon < at ? Span{begin + colon + 1, begin + at} : Span{};
}

// curl -u user:PASSWORD, but not docker's 1000:1000.
Span password_in_login(std::string_view text, size_t from) {
    const Span login = quoted_value(text, from).value_or(value_from(text, from));
    const size_t colon = login.of(text).find(':');
    const Span password{login.begin + colon + 1, login.end};
    return colon != npos && password.of(text).size() >= 6 &&
                   password.of(text).find_first_of("$/") != 0
               ? password
               : Span{};
}

// What follows "Bearer" in a header. A long word of prose has neither digits nor capitals.
Span header_value(std::string_view text, std::string_view scheme, size_t begin) {
    const Span value = value_from(text, begin);
    const std::string_view letters = value.of(text);
    const bool is_prose = scheme != "bearer" && !has_digit(letters) &&
                          (scheme == "token" || fold_case(letters) == letters);
    return letters.size() >= 16 && !letters.starts_with('$') && !is_prose ? value : Span{};
}

// ?key=SECRET, and the end of a Slack webhook's address.
Span secret_in_url(std::string_view text, Span word) {
    const std::string_view name = word.of(text);
    constexpr std::string_view webhook = "hooks.slack.com/services/";
    if (text.substr(word.begin).starts_with(webhook)) {
        return value_from(text, word.begin + webhook.size());
    }
    if (word.begin > 0 && (text[word.begin - 1] == '?' || text[word.begin - 1] == '&') &&
        text.substr(word.end).starts_with('=') &&
        (name == "key" || name == "sig" || fold_case(name).ends_with("signature"))) {
        const Span value{word.end + 1, end_of(text, word.end, "& \t\r\n\"'`")};
        return value.of(text).size() >= 12 ? value : Span{};
    }
    return {};
}

// A key that is cut off is masked to the end of the text.
Span private_key(std::string_view text, size_t begin) {
    if (text.substr(begin, 50).find("PRIVATE KEY") == npos) {
        return {};
    }
    const size_t footer = text.find("-----END", begin);
    const size_t close = footer == npos ? npos : text.find("-----", footer + 8);
    return {begin, close == npos ? text.size() : close + 5};
}

// The secret that a word is, begins or announces; an empty span if there is none.
Span secret_at(std::string_view text, Span span) {
    const std::string_view word = span.of(text);
    const std::string_view rest = text.substr(span.end);
    if (is_token(word)) {
        return span;
    }
    // In pasted JSON, a key may follow the letter of an escape such as \n.
    if (span.begin > 0 && text[span.begin - 1] == '\\' && is_token(word.substr(1))) {
        return {span.begin + 1, span.end};
    }
    if (word.ends_with("-----BEGIN")) {
        return private_key(text, span.end - 10);
    }
    if (word.starts_with("eyJ") && rest.starts_with(".eyJ")) {
        return value_from(text, span.begin);
    }
    if (rest.starts_with("://")) {
        return password_in_url(text, span.end + 3);
    }
    if ((word == "-u" || word == "--user") && rest.starts_with(' ')) {
        return password_in_login(text, span.end + 1);
    }
    for (const std::string_view scheme : {"bearer", "basic", "token"}) {
        if (word.size() == scheme.size() && starts_with_folded(word, scheme) &&
            rest.starts_with(' ')) {
            if (const Span value = header_value(text, scheme, span.end + 1); value.end > 0) {
                return value;
            }
        }
    }
    return names_a_secret(word) ? assigned_value(text, word, span.end) : secret_in_url(text, span);
}

}  // namespace

Masker::Masker(const Host& host, const ServiceSettings& settings) {
    try {
        for (Credential& credential : all_credentials(host.places())) {
            known_.push_back(std::move(credential.secret));
        }
    } catch (const Error& error) {
        throw Error(error.status(), {error.problem().code, error.what(),
                                     "Your secrets cannot be masked until that file is mended."});
    }
    std::multimap<std::string, std::string> named(settings.saved().begin(), settings.saved().end());
    for (char** variable = environ; *variable != nullptr; ++variable) {
        const std::string_view assignment = *variable;
        const size_t sign = assignment.find('=');
        named.emplace(assignment.substr(0, sign), assignment.substr(sign + 1));
    }
    for (const auto& [name, value] : named) {
        if (names_a_secret(name) && !value.starts_with('/')) {
            known_.push_back(value);
        }
    }
    // A short one would be found inside ordinary words.
    std::erase_if(known_, [](const std::string& secret) { return secret.size() < 8; });
    std::ranges::sort(known_, std::greater(), &std::string::size);
}

std::string Masker::mask(std::string text) const {
    for (const std::string& secret : known_) {
        text = replace_all(std::move(text), secret, placeholder);
    }
    std::string masked;
    size_t copied = 0;
    for (size_t begin = 0; begin < text.size();) {
        size_t end = begin;
        while (end < text.size() && is_word_letter(text[end])) {
            ++end;
        }
        const Span secret = end > begin ? secret_at(text, {begin, end}) : Span{};
        if (secret.end > secret.begin) {
            masked.append(text, copied, secret.begin - copied).append(placeholder);
            copied = end = secret.end;
        }
        begin = std::max(end, begin + 1);
    }
    return masked.append(text, copied);
}

}  // namespace squads
