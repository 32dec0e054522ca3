#include "cli/cli.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <squads/support/text.hpp>

#include "cli/arguments.hpp"
#include "cli/completion.hpp"
#include "cli/follow.hpp"
#include "cli/help.hpp"
#include "loader/places.hpp"
#include "runner/system_operations.hpp"

namespace squads::cli {
namespace {

// The options that every command takes, anywhere before "--".
struct Line {
    bool json = environment("SQUAD_JSON") == "1";
    bool help = false;
    std::optional<fs::path> project;
    Row words;
};

Line read_line(Row words) {
    Line line;
    auto word = words.begin();
    for (; word != words.end() && *word != "--"; ++word) {
        // In `-h 48` it stands for hours.
        const bool before_number =
            word + 1 != words.end() && std::isdigit(static_cast<unsigned char>(word[1][0])) != 0;
        if (*word == "--json" || *word == "-j") {
            line.json = true;
        } else if (*word == "--help" || (*word == "-h" && !before_number) ||
                   (*word == "help" && line.words.empty())) {
            line.help = true;
        } else if ((*word == "--version" || *word == "-V") && line.words.empty()) {
            line.words.emplace_back("version");
        } else if (*word == "-C" || *word == "--cwd") {
            line.project = word + 1 == words.end() ? "" : *++word;
        } else if (word->starts_with("--cwd=")) {
            line.project = word->substr(word->find('=') + 1);
        } else {
            line.words.push_back(std::move(*word));
        }
    }
    line.words.insert(line.words.end(), word, words.end());
    return line;
}

void prepare_process() {
    // A closed pipe or a file-size limit is then an error from write(), which can be reported.
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);
    std::signal(SIGCHLD, SIG_DFL);
    // With stdout closed, the next file to be opened would receive what is printed.
    for (int descriptor = 0; descriptor <= 2; ++descriptor) {
        if (::fcntl(descriptor, F_GETFD) < 0) {
            ::open("/dev/null", O_RDWR);
        }
    }
}

void equip(loader::Session& session, bool json) {
    runner::offer_system_operations(session);
    session.offer<Nothing>("host.json", [json](const Nothing&) { return json; });
    session.with_another = [&session](loader::Session::Warn warn, const auto& work) {
        loader::Session own(session.registry(), session.places(), std::move(warn));
        runner::RunOperations runs(own);
        equip(own, true);
        work(own);
    };
}

class Invocation {
public:
    explicit Invocation(const Line& line)
        : line_(line),
          session_(registry_, places_, [this](std::string_view text) { warn(text); }),
          runs_(session_) {
        equip(session_, line.json);
        session_.on_progress = [this](std::string_view text) { show_progress(text); };
    }

    int execute() {
        Words words = line_.words;
        if (words.size() == 2 && words[0] == runner::detached_command) {
            run_detached(words[1], session_, runs_);
            return 0;
        }
        const Operation* operation = commands_.take(words);
        // `squads goal sett` is a slip, not `squads goal` with an argument.
        const bool by_alias = operation != nullptr && words.size() + 1 == line_.words.size() &&
                              operation->command.starts_with(line_.words[0] + " ");
        if (operation == nullptr ||
            (by_alias &&
             (line_.help ||
              (!words.empty() &&
               suggest(words[0], commands_.next_words(line_.words[0])).starts_with("Did"))))) {
            return show_overview();
        }
        if (line_.help) {
            return present({.data = *operation, .view = command_help(commands_, *operation)});
        }
        return present(call(operation->name, parse_arguments(*operation, words)));
    }

    int complete_word(const std::string& current) const {
        const Row candidates = complete(session_, commands_, line_.words, current);
        for (const std::string& candidate : candidates) {
            output_.write(printable_line(candidate) + "\n");
        }
        return candidates.empty() ? 1 : 0;
    }

private:
    // Empty text clears the line.
    void show_progress(std::string_view text) const {
        constexpr size_t columns = 70;
        if ((showing_progress_.exchange(!text.empty()) || !text.empty()) &&
            ::isatty(STDERR_FILENO) != 0) {
            Terminal(stderr).write("\r\033[K" + fit_width(printable_line(text), columns));
        }
    }

    void warn(std::string_view text) const {
        show_progress("");
        const Terminal errors(stderr);
        errors.write(
            fmt::format("{} {}\n", errors.paint(Tone::Wary, "warning:"), printable_line(text)));
    }

    Reply call(const std::string& operation, const Json& request) const {
        if (operation == version_operation) {
            return {.data = {{"version", SQUADS_VERSION}, {"abi", SQUADS_ABI}},
                    .view = {view::text("squads " SQUADS_VERSION)}};
        }
        if (operation == completion_operation) {
            const std::string script = completion_script(request.at("shell").get<std::string>());
            return {.data = {{"script", script}}, .view = {view::document(script)}};
        }
        try {
            Reply reply = session_.call(operation, request);
            show_progress("");
            return reply;
        } catch (...) {
            show_progress("");
            throw;
        }
    }

    // For a line that names no command. The command may be in a plugin that was skipped.
    int show_overview() {
        for (const SkippedPlugin& skipped : registry_.skipped()) {
            warn(fmt::format("skipped the plugin {}: {}", skipped.path, skipped.reason));
        }
        const Row& words = line_.words;
        std::string family = words.empty() ? "" : words[0];
        size_t known = 1;
        for (; known < words.size() && !commands_.next_words(family + " " + words[known]).empty();
             ++known) {
            family += " " + words[known];
        }
        const Row members = commands_.next_words(family);
        if (words.size() > known && !members.empty()) {
            throw invalid("usage", fmt::format("unknown command '{} {}'", family, words[known]),
                          suggest(words[known], members));
        }
        if (members.empty()) {
            throw invalid("usage", fmt::format("unknown command '{}'", family),
                          suggest(family, commands_.next_words("")));
        }
        return present({.data = {{"commands", members}}, .view = overview(commands_, family)});
    }

    // It leaves the one document of --json to a later reply, which sums up several runs.
    static bool defers(const Reply& reply) {
        return reply.follow && reply.then && reply.data.is_null();
    }

    int present(Reply reply) {
        for (bool unprinted = true;;) {
            if (!line_.json) {
                output_.show(reply.view);
            } else if (unprinted && !reply.follow) {
                print_json(reply.data);
            }
            if (reply.follow) {
                follow_run(reply);
            }
            unprinted &= defers(reply);
            output_.require_written();
            if (!reply.then) {
                return reply.failed ? 1 : 0;
            }
            reply = call(reply.then->operation, reply.then->request);
        }
    }

    // The run's outcome becomes the reply's.
    void follow_run(Reply& reply) {
        const Follow& request = reply.follow.value();
        const RunReport report = follow(request, session_, runs_, line_.json ? nullptr : &output_);
        if (request.mode == FollowMode::Drive || request.mode == FollowMode::Attach) {
            reply.failed = report.status != RunStatus::Completed || report.error;
        }
        if (report.status == RunStatus::Cancelled || report.status == RunStatus::Interrupted) {
            reply.then.reset();
        }
        if (line_.json && !defers(reply)) {
            print_json(document_of(request, report, runs_));
        }
    }

    void print_json(const Json& document) const { output_.write(to_text(document, 2) + "\n"); }

    const Line& line_;
    mutable std::atomic<bool> showing_progress_ = false;
    const Terminal output_{stdout};
    const Places places_ = loader::find_places(line_.project);
    const loader::Registry registry_{loader::Registry::usual_folders(), runner::try_loading,
                                     &places_};
    const Commands commands_{registry_};
    loader::Session session_;
    runner::RunOperations runs_;
};

int report_error(const Error& error, bool json) {
    const Problem& problem = error.problem();
    if (json) {
        Terminal(stdout).write(to_text(Json{{"error", problem}}, 2) + "\n");
    }
    if (!json || std::ferror(stdout) != 0) {
        const Terminal errors(stderr);
        errors.write(
            fmt::format("{} {}\n", errors.paint(Tone::Bad, "error:"), printable(problem.message)));
        errors.write(problem.hint.empty() ? "" : "  " + printable(problem.hint) + "\n");
    }
    return error.status();
}

}  // namespace

int run(Row words) {
    prepare_process();
    std::optional<std::string> completing;
    if (words.size() > 1 && words[0] == complete_command) {
        completing = words.back();
        words = Row(words.begin() + 1, words.end() - 1);
    }
    const Line line = read_line(std::move(words));
    try {
        if (line.project && line.project->empty()) {
            throw invalid("usage", "-C needs a folder");
        }
        Invocation invocation(line);
        return completing ? invocation.complete_word(*completing) : invocation.execute();
    } catch (...) {
        return report_error(current_error(), line.json);
    }
}

}  // namespace squads::cli
