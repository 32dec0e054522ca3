#include "verdict.hpp"

#include <fmt/format.h>

#include <squads/support/files.hpp>

namespace squads::recipes {
namespace {

constexpr const char* verdict_text =
#include "verdict.md.inc"
    ;

constexpr size_t most_review_bytes = 64 << 10;

// The outermost object around the last mention of a verdict, since a review may quote an earlier
// one.
Json last_verdict(std::string_view answer) {
    constexpr int most_braces = 40;
    constexpr size_t none = std::string_view::npos;
    answer.remove_prefix(answer.size() - std::min(answer.size(), most_review_bytes));
    const size_t key = answer.rfind("\"verdict\"");
    Json found = Json::object();
    size_t open = key == none ? 0 : key;
    for (int opens = 0;
         opens < most_braces && open > 0 && (open = answer.rfind('{', open - 1)) != none; ++opens) {
        size_t close = key;
        for (int ends = 0; ends < most_braces && (close = answer.find('}', close + 1)) != none;
             ++ends) {
            Json object = parse_json_if_any(answer.substr(open, close + 1 - open));
            if (object.contains("verdict") && object["verdict"].is_string()) {
                found = std::move(object);
            }
        }
    }
    return found;
}

Judgement ask_again(const VerdictRequest& request, const std::string& cause) {
    return {Failure{.kind = FailureKind::Review,
                    .message = cause,
                    .evidence = fmt::format("Your review could not be used: {}.\n\n{}", cause,
                                            ask_for_verdict(request.reviews))}};
}

}  // namespace

std::string ask_for_verdict(const Row& reviews) {
    return fmt::format(verdict_text, fmt::arg("steps", fmt::join(reviews, ", ")),
                       fmt::arg("first", reviews.at(0)));
}

Judgement read_verdict(const VerdictRequest& request, std::string_view answer) {
    const Json verdict = last_verdict(answer);
    const std::string word = fold_case(trim(verdict.value("verdict", "")));
    if (word == "pass") {
        return {};
    }
    if (word != "rework") {
        return ask_again(request, word.empty() ? "it ends with no verdict"
                                               : fmt::format("'{}' is no verdict", clip(word, 60)));
    }
    Row steps;
    for (const Json& named : verdict.value("steps", Json())) {
        const std::string name = named.is_string() ? named.get<std::string>() : to_text(named);
        const auto step = std::ranges::find(request.reviews, fold_case(trim(name)), fold_case);
        if (step == request.reviews.end()) {
            return ask_again(request,
                             fmt::format("'{}' is no step that it reviews", clip(name, 60)));
        }
        steps.push_back(*step);
    }
    steps = steps.empty() ? request.reviews : steps;
    return {Failure{.kind = FailureKind::Review,
                    .message = fmt::format("its verdict is that the work of {} needs changes",
                                           fmt::join(steps, " and ")),
                    .hint = "Its review is in " + request.artifact.string(),
                    .evidence = fmt::format("<review from=\"{}\">\n{}\n</review>", request.reviewer,
                                            clip(trim(answer), most_review_bytes))},
            steps};
}

Reply equip_reviewer(const Host&, const VerdictRequest& request) {
    return {.data = {{"judge", Call{"recipes.judge", request}},
                     {"prompt", ask_for_verdict(request.reviews)}}};
}

Reply judge_review(const Host&, const VerdictRequest& request) {
    return {.data = read_verdict(request, read_plain_file(request.artifact))};
}

}  // namespace squads::recipes
