#include <fmt/format.h>

#include <charconv>
#include <squads/support/field.hpp>

namespace squads {

Field Field::operator[](std::string_view key) const {
    if (*this && !value_->is_object()) {
        refuse_type("a map of keys and values");
    }
    Field field = *this;
    const auto found = value_->find(key);
    field.key_ = key;
    field.present_ = present_ && found != value_->end();
    field.value_ = field.present_ ? &*found : value_;
    return field;
}

Field Field::any(std::initializer_list<std::string_view> keys) const {
    const auto plain = [](std::string_view key) {
        std::string folded = fold_case(key);
        std::erase_if(folded,
                      [](char letter) { return letter == '_' || letter == '-' || letter == ' '; });
        return folded;
    };
    for (const std::string_view key : is_map() ? keys : std::initializer_list<std::string_view>()) {
        const std::string wanted = plain(key);
        for (const auto& [spelling, value] : value_->get_ref<const Json::object_t&>()) {
            if (plain(spelling) == wanted) {
                return (*this)[spelling];
            }
        }
    }
    return (*this)[*keys.begin()];
}

Field Field::about(std::string subject) const {
    Field field = *this;
    field.subject_ = std::make_shared<const std::string>(std::move(subject));
    return field;
}

void Field::allow_only(std::span<const std::string_view> keys) const {
    if (!is_map()) {
        refuse_type("a map of keys and values");
    }
    for (const auto& [key, value] : value_->get_ref<const Json::object_t&>()) {
        if (std::ranges::find(keys, key) == keys.end()) {
            (*this)[key].refuse("unknown_key", fmt::format("unknown key '{}'", clip(key, 60)),
                                suggest(key, {keys.begin(), keys.end()}));
        }
    }
}

std::vector<Field> Field::items() const {
    if (!present_ || !value_->is_array()) {
        refuse_type("a list");
    }
    std::vector<Field> items(value_->size(), *this);
    for (size_t index = 0; index < items.size(); ++index) {
        items[index].value_ = &(*value_)[index];
    }
    return items;
}

bool Field::is_text() const {
    return present_ && (value_->is_string() ||
                        (value_->is_boolean() && document_->syntax() == Document::Syntax::Yaml));
}

std::string Field::text() const {
    if (!is_text()) {
        refuse_type("text");
    }
    return value_->is_string() ? value_->get<std::string>() : to_text(*value_);
}

bool Field::yes_or_no() const {
    const std::string word =
        present_ && value_->is_boolean() ? to_text(*value_) : fold_case(text());
    if (word != "true" && word != "yes" && word != "false" && word != "no") {
        refuse("bad_value", fmt::format("'{}' must be true or false", key_));
    }
    return word == "true" || word == "yes";
}

std::int64_t Field::seconds_as_ms() const {
    constexpr double year = 365 * 24 * 3600;
    const double seconds = number(0, year);
    return std::max<std::int64_t>(std::llround(1000 * seconds), seconds > 0 ? 1 : 0);
}

std::string Field::nonblank_text() const {
    std::string value = text();
    if (trim(value).empty()) {
        refuse("bad_value", fmt::format("'{}' is empty", key_));
    }
    return value;
}

double Field::number(double least, double most) const {
    double value = std::numeric_limits<double>::quiet_NaN();
    if (present_ && value_->is_number()) {
        value = value_->get<double>();
    } else if (present_ && value_->is_string() && document_->syntax() == Document::Syntax::Yaml) {
        const auto& digits = value_->get_ref<const std::string&>();
        const char* end = digits.data() + digits.size();
        if (std::from_chars(digits.data() + (digits.starts_with('$') ? 1 : 0), end, value).ptr !=
            end) {
            refuse_type("a number such as 2 or 0.5");
        }
    } else {
        refuse_type("a number");
    }
    if (std::isnan(value) || value < least || value > most) {
        refuse_type(fmt::format("a number from {} to {}", least, most));
    }
    return value;
}

int Field::whole_number(int least, int most) const {
    const double value = number(least, most);
    if (value != std::floor(value)) {
        refuse_type("a whole number");
    }
    return static_cast<int>(value);
}

Micros Field::dollars(bool may_be_zero) const {
    const Micros micros = to_micros(number(0, max_usd));
    if (micros == 0 && !may_be_zero) {
        refuse_type("above 0");
    }
    return micros;
}

std::vector<std::string> Field::texts() const {
    std::vector<std::string> texts;
    if (*this && value_->is_array()) {
        for (const Field& item : items()) {
            texts.push_back(item.nonblank_text());
        }
    } else if (*this) {
        if (!is_text()) {
            refuse_type("a list of texts");
        }
        texts.push_back(nonblank_text());
    }
    return texts;
}

void Field::refuse(std::string code, std::string_view cause, std::string hint) const {
    throw invalid(std::move(code),
                  fmt::format("{}: {}{}", document_->locate(*value_),
                              subject_ && !subject_->empty() ? *subject_ + ": " : "", cause),
                  std::move(hint));
}

void Field::refuse_type(std::string_view expected) const {
    const std::string what = key_.empty() ? "the file" : fmt::format("'{}'", key_);
    if (!*this) {
        refuse("missing_key", fmt::format("{} is {}", what, present_ ? "empty" : "missing"));
    }
    const std::string found = value_->is_array()    ? "a list"
                              : value_->is_object() ? "a map"
                                                    : clip(to_text(*value_), 60);
    refuse("wrong_type", fmt::format("{} must be {}, not {}", what, expected, found));
}

}  // namespace squads
