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
    return std::ranges::any_of(
        std::array<std::string_view, 12>{"password", "passwd", "passphrase", "_pass", "secret",
                                         "token", "_key", "-key", "apikey", "secretkey", "_pat",
                                         "credential"},
        [&](std::string_view ending) {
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

// The value after a secret's name. Prose, as in "the token: expired", is told from a value by its
// letters.
Span assigned_value(std::string_view text, std::string_view name, size_t after) {
    const size_t sign = std::min(text.find_first_not_of("\"'*` \t", after), text.size());
    const bool assigns = sign < text.size() && (text[sign] == '=' || text[sign] == ':');
    const bool says_is = text.substr(after).starts_with(" is ");
    if (!assigns && !says_is && !name.starts_with("--")) {
        return {};
    }
    const size_t skipped = assigns ? sign + 1 : after + (says_is ? 3 : 0);
    const size_t begin = std::min(text.find_first_not_of("=>* \t", skipped), text.size());
    if (begin < text.size() && std::string_view("\"'`").find(text[begin]) != npos) {
        return {begin + 1, end_of(text, begin + 1, std::string{text[begin], '\n'})};
    }
    const Span value{begin, end_of(text, begin, value_stops)};
    const std::string_view letters = value.of(text);
    const bool is_variable = assigns && text[sign] == '=' && begin == after + 1;
    const bool is_config = assigns && find_folded(name, "pass") != npos;
    return letters.size() >= 6 && !letters.starts_with('$') &&
                   (is_variable || is_config || has_digit(letters))
               ? value
               : Span{};
}

// scheme://user:PASSWORD@host
Span password_in_url(std::string_view text, size_t after) {
    const size_t begin = after + 3;
    const std::string_view authority =
        text.substr(begin, end_of(text, begin, " \t\r\n\"'`/") - begin);
    const size_t colon = authority.find(':');
    const size_t at = authority.rfind('@');
    return at != npos && colon < at ? Span{begin + colon + 1, begin + at} : Span{};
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
    if (word.ends_with("-----BEGIN")) {
        return private_key(text, span.end - 10);
    }
    if (word.starts_with("eyJ") && rest.starts_with(".eyJ")) {
        return {span.begin, end_of(text, span.end, value_stops)};
    }
    if (rest.starts_with("://")) {
        return password_in_url(text, span.end);
    }
    if ((word == "Bearer" || word == "bearer" || word == "Basic") && rest.starts_with(' ')) {
        const Span value{span.end + 1, end_of(text, span.end + 1, value_stops)};
        return value.of(text).size() >= 16 && value.of(text)[0] != '$' ? value : Span{};
    }
    return names_a_secret(word) ? assigned_value(text, word, span.end) : Span{};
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
