#include <simdjson.h>

#include <bit>
#include <chrono>
#include <squads/support/text.hpp>
#include <squads/support/transcripts/value.hpp>

namespace squads::transcripts {
namespace {

using Element = simdjson::dom::element;

static_assert(Value::padding >= simdjson::SIMDJSON_PADDING);

template <class T>
std::optional<T> as(Value::Handle handle) {
    T value{};
    const bool found =
        handle[0] != 0 && std::bit_cast<Element>(handle).get(value) == simdjson::SUCCESS;
    return found ? std::optional(value) : std::nullopt;
}

bool is_surrogate(std::string_view text, std::string_view second_digits) {
    return text.size() >= 6 && starts_with_folded(text, "\\ud") &&
           second_digits.find(text[3]) != std::string_view::npos;
}

// JavaScript writes what simdjson refuses: half of a surrogate pair, where it has cut a text short,
// and whole numbers past 64 bits. Neither, nor a broken character, is a reason to lose a call.
std::string mended(std::string_view text) {
    constexpr std::string_view high = "89abAB";
    constexpr std::string_view low = "cdefCDEF";
    std::string copy(text);
    bool in_string = false;
    for (size_t at = 0; at < text.size(); ++at) {
        const std::string_view rest = text.substr(at);
        if (is_surrogate(rest, high) && is_surrogate(rest.substr(6), low)) {
            at += 11;
        } else if (is_surrogate(rest, high) || is_surrogate(rest, low)) {
            copy.replace(++at + 1, 4, "fffd");
        } else if (rest[0] == '\\') {
            ++at;
        } else if (rest[0] == '"') {
            in_string = !in_string;
        } else if (!in_string && rest[0] >= '0' && rest[0] <= '9') {
            const size_t digits = std::min(rest.find_first_not_of("0123456789.eE+-"), rest.size());
            if (digits > 18) {
                copy.replace(at, digits, "0" + std::string(digits - 1, ' '));
            }
            at += digits - 1;
        }
    }
    for (size_t at = 0, bad = 0; bad != std::string::npos;) {
        bad = find_invalid_utf8(std::string_view(copy).substr(at));
        if (bad != std::string::npos) {
            copy[at += bad] = '?';
        }
    }
    return copy;
}

// Below 0 unless they are all digits.
int digits_at(std::string_view text, size_t at, size_t count) {
    int number = at + count <= text.size() ? 0 : -1;
    for (size_t index = at; number >= 0 && index < at + count; ++index) {
        const int digit = text[index] - '0';
        number = digit >= 0 && digit <= 9 ? number * 10 + digit : -1;
    }
    return number;
}

// parse_iso_time() knows no offsets from UTC, and takes longer than parsing the line does.
std::int64_t iso_time(std::string_view text) {
    using namespace std::chrono;
    const std::array parts{digits_at(text, 0, 4),  digits_at(text, 5, 2),  digits_at(text, 8, 2),
                           digits_at(text, 11, 2), digits_at(text, 14, 2), digits_at(text, 17, 2)};
    const year_month_day date = year(parts[0]) / parts[1] / parts[2];
    if (std::ranges::min(parts) < 0 || !date.ok()) {
        return 0;
    }
    milliseconds time = sys_days(date).time_since_epoch() + hours(parts[3]) + minutes(parts[4]) +
                        seconds(parts[5]) + milliseconds(std::max(digits_at(text, 20, 3), 0));
    if (const size_t sign = text.find_first_of("+-", 19); sign != std::string_view::npos) {
        const int past_hour = text.size() > sign + 3 ? digits_at(text, text.size() - 2, 2) : 0;
        time -= (text[sign] == '-' ? -1 : 1) *
                minutes(60 * std::max(digits_at(text, sign + 1, 2), 0) + std::max(past_hour, 0));
    }
    return std::max<std::int64_t>(time.count(), 0);
}

}  // namespace

std::optional<Value> Value::parse(std::string_view padded_text) {
    constexpr size_t usual_bytes = size_t{4} << 20;
    thread_local simdjson::dom::parser parser;
    if (parser.capacity() > usual_bytes) {
        parser = simdjson::dom::parser();
    }
    Element root;
    simdjson::error_code error =
        parser.parse(padded_text.data(), padded_text.size(), false).get(root);
    if (error == simdjson::STRING_ERROR || error == simdjson::UTF8_ERROR ||
        error == simdjson::NUMBER_ERROR) {
        const std::string text = mended(padded_text);
        error = parser.parse(text).get(root);
    }
    if (error != simdjson::SUCCESS || !root.is_object()) {
        return std::nullopt;
    }
    return Value(std::bit_cast<Handle>(root));
}

Value Value::operator[](std::string_view key) const {
    Element field;
    const auto object = as<simdjson::dom::object>(handle_);
    return object && object->at_key(key).get(field) == simdjson::SUCCESS && !field.is_null()
               ? Value(std::bit_cast<Handle>(field))
               : Value();
}

std::vector<Value> Value::items() const {
    std::vector<Value> items;
    if (const auto list = as<simdjson::dom::array>(handle_)) {
        for (const Element item : *list) {
            items.push_back(Value(std::bit_cast<Handle>(item)));
        }
    }
    return items;
}

bool Value::exists() const {
    return handle_[0] != 0;
}

bool Value::is_number() const {
    return as<double>(handle_).has_value();
}

double Value::number() const {
    return as<double>(handle_).value_or(0);
}

std::int64_t Value::count() const {
    return static_cast<std::int64_t>(std::clamp(number(), 0.0, 1e12));
}

std::string_view Value::view() const {
    return as<std::string_view>(handle_).value_or("");
}

std::int64_t Value::time() const {
    return is_number() ? static_cast<std::int64_t>(std::clamp(number(), 0.0, 1e14))
                       : iso_time(view());
}

}  // namespace squads::transcripts
