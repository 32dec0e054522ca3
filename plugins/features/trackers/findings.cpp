#include "findings.hpp"

#include <fmt/format.h>

#include <set>
#include <squads/support/format.hpp>
#include <squads/support/locked_file.hpp>
#include <squads/support/node.hpp>
#include <squads/turn.hpp>
#include <sstream>

namespace squads::trackers {
namespace {

enum class Fate { Opened, Duplicate, Unsure, Failed };
SQUADS_ENUM(Fate, "opened", "duplicate", "unsure", "failed")

struct Finding {
    std::string title;
    std::string body;
    Row labels;
    std::string evaluator;
    Fate status = Fate::Failed;
    std::string id;
    std::string url;
    std::string reason;
    SQUADS_FIELDS(title, labels, evaluator, status, id, url, reason)
};

// It is written before its ticket is asked for, so one without an id may or may not have one.
struct Filed {
    std::string by;  // "RUN/TASK/POSITION"
    std::int64_t at = 0;
    std::string id;
    std::string url;
    SQUADS_FIELDS(by, at, id, url)
};

Json findings_in(const std::string& answer) {
    for (size_t key = answer.rfind("\"findings\""); key != std::string::npos && key > 0;
         key = answer.rfind("\"findings\"", key - 1)) {
        std::istringstream rest(answer.substr(std::min(answer.rfind('{', key), key)));
        try {
            Json found;
            rest >> found;
            if (Node(found)["findings"].json().is_array()) {
                return std::move(found["findings"]);
            }
        } catch (const Json::exception&) {
            continue;
        }
    }
    throw invalid("no_findings", "the answer has no JSON object with a list of `findings`");
}

std::vector<Finding> read_findings(const fs::path& artifact) {
    const Json list = findings_in(read_plain_file(artifact, max_input_bytes));
    std::vector<Finding> findings;
    for (const auto& [index, item] : Node(list).entries()) {
        if (trim(item["title"].text()).empty() || trim(item["body"].text()).empty()) {
            throw invalid("no_findings", "each finding needs a `title` and a `body`");
        }
        Finding& finding =
            findings.emplace_back(Finding{clip(printable_line(one_line(item["title"].text())), 200),
                                          clip(printable(item["body"].text()), 20'000)});
        const std::string type = fold_case(item["type"].text());
        if (!type.empty() && type.size() <= 20 &&
            type.find_first_not_of("abcdefghijklmnopqrstuvwxyz-") == std::string::npos) {
            finding.labels.push_back("type:" + type);
        }
        const std::string priority = fold_case(item["priority"].text());
        finding.labels.emplace_back(priority == "p0" || priority == "p1" ? "priority:P1"
                                    : priority == "p3"                   ? "priority:P3"
                                                                         : "priority:P2");
    }
    findings.resize(std::min(findings.size(), most_findings));
    return findings;
}

// Its words, without case or the punctuation around them. "C++" and "C" stay apart.
std::string essence_of(const std::string& title) {
    std::string words = fold_case(title);
    std::ranges::replace_if(
        words,
        [](char letter) {
            return std::string_view(".,:;!?'\"`()[]-_").find(letter) != std::string::npos;
        },
        ' ');
    return one_line(words);
}

// A tracker's search lags behind what has just been created, so what was filed is also kept here.
class Filer {
public:
    Filer(const Host& host, const FilingRequest& request)
        : project_(host),
          tracker_(project_.tracker()),
          folder_(project_.state_folder("findings")),
          lock_(lock_folder(folder_)),
          filed_(from_text<std::map<std::string, Filed>>(
              read_file_if_present(folder_ / "filed.json").value_or("{}"))) {
        std::vector<TicketQuery> queries{{.limit = 0, .open = true}};
        std::set<std::string> squads;
        for (const auto& [task, squad] : request.squads) {
            if (squads.insert(squad).second) {
                queries.push_back({.limit = 0, .labels = {"squad:" + squad}});
            }
        }
        for (const TicketQuery& query : queries) {
            for (const Ticket& ticket : tracker_.search(query).issues) {
                listed_.emplace(key_for(ticket.title), ticket);
            }
        }
    }

    void file(Finding& finding, const std::string& by) {
        constexpr std::int64_t search_lag_ms = 15 * 60'000;
        const std::string key = key_for(finding.title);
        Filed known = filed_.contains(key) ? filed_.at(key) : Filed();
        if (known.id.empty() && listed_.contains(key)) {
            known.id = listed_.at(key).id;
            known.url = listed_.at(key).url;
        }
        if (!known.id.empty()) {
            finding.status = known.by == by ? Fate::Opened : Fate::Duplicate;
            finding.id = known.id;
            finding.url = known.url;
        } else if (now_ms() - known.at < search_lag_ms) {
            finding.status = Fate::Unsure;
            finding.reason =
                "it was sent, and no answer came; if it does not appear, a later run files it";
        } else {
            create(finding, key, by);
        }
    }

private:
    std::string key_for(const std::string& title) const {
        return fmt::format("{}/{} {}", tracker_.site.address, tracker_.project_name(),
                           essence_of(title));
    }

    void save() const { replace_file(folder_ / "filed.json", to_text(filed_, 1)); }

    void create(Finding& finding, const std::string& key, const std::string& by) {
        filed_[key] = {by, now_ms()};
        save();
        try {
            const Ticket ticket = tracker_.create(
                {finding.title,
                 fmt::format("{}\n\nFound by the agent `{}`.", finding.body, finding.evaluator),
                 finding.labels, project_.settings.issue_type});
            filed_[key].id = finding.id = ticket.id;
            filed_[key].url = finding.url = ticket.url;
            finding.status = Fate::Opened;
        } catch (const Error& error) {
            const Row refusals{"auth",         "forbidden", "not_found", "gone",
                               "rate_limited", "rejected",  "redirect"};
            const bool is_sure = error.status() == SQUADS_INVALID ||
                                 std::ranges::count(refusals, error.problem().code) > 0;
            finding.status = is_sure ? Fate::Failed : Fate::Unsure;
            finding.reason = error.what();
            if (is_sure) {
                filed_.erase(key);
            }
        }
        save();
    }

    const Project project_;
    const Connection tracker_;
    const fs::path folder_;
    const Descriptor lock_;
    std::map<std::string, Filed> filed_;
    std::map<std::string, Ticket> listed_;
};

}  // namespace

Reply judge_findings(const Host&, const JudgeRequest& request) {
    Judgement judgement;
    try {
        read_findings(request.artifact);
    } catch (const Error& error) {
        judgement.failure = {
            .kind = FailureKind::Review,
            .message = error.what(),
            .evidence = fmt::format(
                "Your findings cannot be filed: {}. Answer again, ending with that JSON.",
                error.what())};
    }
    return {.data = judgement};
}

Reply file_findings(const Host& host, const FilingRequest& request) {
    const auto run = host.get<RunReport>("journal.run", {{"id", request.run}});
    host.progress("Filing the findings");
    Filer filer(host, request);
    std::vector<Finding> all;
    Block table = view::table({"ticket", "outcome", "title", ""}, {});
    bool failed = run.status == RunStatus::Failed;
    for (const TaskReport& task : run.results) {
        if (task.status != TaskStatus::Completed || !task.artifact_path) {
            continue;
        }
        size_t position = 0;
        for (Finding& finding : read_findings(*task.artifact_path)) {
            finding.evaluator = task.task;
            finding.labels.push_back("squad:" + request.squads.at(task.task));
            filer.file(finding, fmt::format("{}/{}/{}", run.id, task.task, position++));
            failed |= finding.status > Fate::Duplicate;
            table.rows.push_back({finding.id, std::string(name_of(finding.status)),
                                  fit_width(finding.title, 60), finding.url + finding.reason});
            all.push_back(std::move(finding));
        }
    }
    Reply reply{.data = {{"executed", true},
                         {"id", run.id},
                         {"status", run.status},
                         {"costUsd", run.cost_usd},
                         {"findings", all}},
                .view = {all.empty() ? view::note("There are no findings to file.") : table},
                .failed = failed};
    if (request.quiet) {
        reply.view = {view::text(fmt::format(
            "{} of {} are new tickets", std::ranges::count(all, Fate::Opened, &Finding::status),
            format_count(all.size(), "finding")))};
    }
    return reply;
}

}  // namespace squads::trackers
