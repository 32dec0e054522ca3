#include "tools.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include <boost/regex.hpp>
#include <squads/support/assistant.hpp>
#include <squads/support/format.hpp>

#include "channel.hpp"

namespace squads::api {
namespace {

constexpr const char* spent_text =
#include "spent.md.inc"
    ;

constexpr std::int64_t most_result_bytes = 32'000;
constexpr size_t most_line_bytes = 2000;
constexpr size_t most_match_bytes = 300;

// What even an empty result takes from the budget, so that no model can call for ever.
constexpr std::int64_t least_result_bytes = 200;

// Lines up to a size. The first always fits.
class Page {
public:
    explicit Page(size_t room) : room_(room) {}

    bool add(const std::string& line) {
        if (!text_.empty() && text_.size() + line.size() >= room_) {
            return false;
        }
        text_ += line + "\n";
        return true;
    }

    std::string cut(std::string_view advice) const { return fmt::format("{}[{}]", text_, advice); }
    std::string whole(std::string_view if_empty) const {
        return text_.empty() ? std::string(if_empty) : text_;
    }

private:
    size_t room_;
    std::string text_;
};

std::vector<std::string_view> lines_of(std::string_view text) {
    if (text.empty()) {
        return {};
    }
    std::vector<std::string_view> lines =
        split(text.substr(0, text.size() - (text.ends_with('\n') ? 1 : 0)), '\n');
    for (std::string_view& line : lines) {
        line.remove_suffix(line.ends_with('\r') ? 1 : 0);
    }
    return lines;
}

// Models write numbers as text too.
size_t line_number(Node given) {
    return given.text().empty() ? given.count() : std::strtoul(given.text().c_str(), nullptr, 10);
}

const std::string& required(Node arguments, const char* name) {
    if (arguments[name].text().empty()) {
        throw failed("usage", fmt::format("'{}' is missing, or is not text", name));
    }
    return arguments[name].text();
}

std::string read_lines(ProjectFiles& files, Node arguments, Page page) {
    const std::string text = files.read(required(arguments, "path"));
    const std::vector<std::string_view> lines = lines_of(text);
    const size_t asked = line_number(arguments["end_line"]);
    const size_t last = asked == 0 ? lines.size() : std::min(asked, lines.size());
    for (size_t number = std::max<size_t>(line_number(arguments["start_line"]), 1); number <= last;
         ++number) {
        if (!page.add(fmt::format("{}\t{}", number, clip(lines[number - 1], most_line_bytes)))) {
            return page.cut(
                fmt::format("It has {} lines. Go on with start_line {}.", lines.size(), number));
        }
    }
    return page.whole(
        fmt::format("Nothing to show: it has {}.", format_count(lines.size(), "line")));
}

std::string list_folder(ProjectFiles& files, Node arguments, Page page) {
    const Row names = files.below(arguments["path"].text());
    const size_t depth = files.locate(arguments["path"].text()).size();
    std::map<std::string, size_t> entries;
    for (const std::string& name : names) {
        const size_t slash =
            arguments["recursive"].is_true() ? std::string::npos : name.find('/', depth + 1);
        ++entries[slash == std::string::npos ? name : name.substr(0, slash + 1)];
    }
    for (const auto& [name, count] : entries) {
        if (!page.add(name.ends_with('/')
                          ? fmt::format("{} ({})", name, format_count(count, "file"))
                          : name)) {
            return page.cut(fmt::format("There are {} in all. List a subfolder.", entries.size()));
        }
    }
    return page.whole("It is empty.");
}

// {a,b} as fnmatch spells it: @(a|b).
std::string with_alternatives(std::string_view glob) {
    std::string pattern;
    int depth = 0;
    for (const char letter : glob) {
        if (letter == '{') {
            ++depth;
            pattern += "@(";
        } else if (letter == '}' && depth > 0) {
            --depth;
            pattern += ')';
        } else {
            pattern += letter == ',' && depth > 0 ? '|' : letter;
        }
    }
    return pattern;
}

// A name may have braces of its own.
bool fits_glob(const std::string& glob, const std::string& name) {
    const auto fits = [&](const std::string& pattern, int flags) {
        return ::fnmatch(pattern.c_str(), name.c_str(), flags) == 0 ||
               ::fnmatch(pattern.c_str(), fs::path(name).filename().c_str(), flags) == 0;
    };
    const std::string pattern = replace_all(glob, "**/", "*");
    return glob.empty() || fits(pattern, 0) || fits(with_alternatives(pattern), FNM_EXTMATCH);
}

// A search passes over what cannot be read.
std::string text_or_nothing(ProjectFiles& files, const std::string& name) {
    try {
        return files.read(name);
    } catch (const Error&) {
        return {};
    }
}

// Boost's matcher, unlike the standard one, keeps off the stack and gives up on a runaway pattern.
std::string search(ProjectFiles& files, Node arguments, Page page) {
    const boost::regex pattern(required(arguments, "pattern"), arguments["ignore_case"].is_true()
                                                                   ? boost::regex::icase
                                                                   : boost::regex::perl);
    for (const std::string& name : files.below(arguments["path"].text())) {
        const std::string text =
            fits_glob(arguments["glob"].text(), name) ? text_or_nothing(files, name) : "";
        size_t number = 0;
        for (const std::string_view line : lines_of(text)) {
            ++number;
            if (boost::regex_search(line.begin(), line.end(), pattern) &&
                !page.add(fmt::format("{}:{}:{}", name, number, clip(line, most_match_bytes)))) {
                return page.cut("There are more. Narrow the search.");
            }
        }
    }
    return page.whole("No line matches.");
}

}  // namespace

Tools::Tools(const AttemptSpec& spec, const Settings& settings)
    : spec_(spec),
      files_(spec),
      reads_left_(settings.max_reads),
      bytes_left_(settings.max_context_bytes) {}

Json Tools::definitions() {
    return parse_json(
#include "tools.json.inc"
    );
}

void Tools::run(ToolUse& use) {
    if (is_spent()) {
        use.result = spent_text;
        use.failed = true;
        return;
    }
    const Json input = use.input();
    const ToolCall call = describe_call(spec_, use.name, Node(input));
    tell(ToolCall{call.tool, call.detail, false, call.fingerprint});
    try {
        use.result = result_of(use);
    } catch (...) {
        const Problem problem = current_error().problem();
        use.result = clip(problem.message, most_line_bytes);
        use.failed = true;
        if (problem.code == withheld_code) {
            tell(Denial{call.tool, call.detail, use.result});
        }
    }
    bytes_left_ -= std::max<std::int64_t>(std::ssize(use.result), least_result_bytes);
    if (is_spent()) {
        use.result += fmt::format("\n\n{}", spent_text);
        tell(Notice{fmt::format("the budget of {} is used up, so the model has to answer now",
                                reads_left_ <= 0 ? "file reads" : "context bytes")});
    }
}

std::string Tools::result_of(const ToolUse& use) {
    if (!trim(use.arguments).empty() && !Json::accept(use.arguments)) {
        throw failed("usage", "the arguments are not valid JSON");
    }
    const Json input = use.input();
    const Page page(static_cast<size_t>(std::min(bytes_left_, most_result_bytes)));
    if (use.name == "read_file") {
        std::string text = read_lines(files_, Node(input), page);
        --reads_left_;
        return text;
    }
    if (use.name == "list_dir") {
        return list_folder(files_, Node(input), page);
    }
    if (use.name == "grep") {
        return search(files_, Node(input), page);
    }
    throw failed(withheld_code, fmt::format("there is no tool '{}': the api backend has only "
                                            "read_file, list_dir and grep",
                                            clip(use.name, 60)));
}

}  // namespace squads::api
