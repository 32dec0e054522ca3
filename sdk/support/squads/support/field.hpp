// Reads typed values out of a Document, and refuses anything else with the file, line and key.
#pragma once

#include <span>
#include <squads/money.hpp>
#include <squads/support/document.hpp>
#include <squads/support/text.hpp>

namespace squads {

class Field {
public:
    explicit Field(const Document& document) : document_(&document), value_(&document.root()) {}

    // False for a key that is missing, or has no value.
    explicit operator bool() const { return present_ && !value_->is_null(); }
    const Json& json() const { return *value_; }
    bool is_map() const { return present_ && value_->is_object(); }

    bool is_text() const;  // In YAML, a bare true or false can be that too.

    // `key` must outlive the result.
    Field operator[](std::string_view key) const;

    // The first of these keys that is there, in any letter case and with or without '_' and '-'.
    Field any(std::initializer_list<std::string_view> keys) const;

    // Errors from the result, and from all within it, begin with this: "step 'coder'".
    Field about(std::string subject) const;

    void allow_only(std::span<const std::string_view> keys) const;
    std::vector<Field> items() const;

    // Each of these refuses a missing value too.
    std::string text() const;
    std::string nonblank_text() const;
    double number(double least, double most) const;
    int whole_number(int least, int most) const;
    bool yes_or_no() const;
    std::int64_t seconds_as_ms() const;  // Only 0 gives 0, which is no limit.
    Micros dollars(bool may_be_zero = false) const;

    // A list of texts, or one text alone. Empty if missing.
    std::vector<std::string> texts() const;

    template <NamedEnum T>
    T choice() const {
        const std::string name = text();
        if (const std::optional<T> value = enum_named<T>(fold_case(name))) {
            return *value;
        }
        constexpr auto names = enum_names(T{});
        refuse("bad_value", "'" + std::string(key_) + "' cannot be '" + clip(name, 60) + "'",
               suggest(name, {names.begin(), names.end()}));
    }

    [[noreturn]] void refuse(std::string code, std::string_view cause, std::string hint = {}) const;

private:
    [[noreturn]] void refuse_type(std::string_view expected) const;

    const Document* document_;
    const Json* value_;  // For a missing key, the map that lacks it.
    bool present_ = true;
    std::string_view key_;
    std::shared_ptr<const std::string> subject_;
};

}  // namespace squads
