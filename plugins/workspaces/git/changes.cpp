#include "changes.hpp"

#include <ranges>
#include <squads/stories.hpp>
#include <squads/support/format.hpp>

#include "in_place.hpp"

namespace squads::git {
namespace {

Edits on_branch(const Repository& repository, const RunChanges& changes) {
    const RunRefs& refs = changes.refs;
    const bool is_published =
        changes.at(refs.published()).value_or(Commit{}).id == changes.merged.back().id;
    Edits edits{"branch", refs.branch_name()};
    edits.text = fmt::format("The edits are on the branch {} ({}), {}.", edits.branch,
                             format_count(changes.merged.size(), "commit"),
                             is_published ? "and in a pull request" : "not yet in your checkout");
    edits.next = {"See them: squads diff " + refs.id};
    if (!is_published) {
        edits.next.push_back("Take them: squads land " + refs.id);
    }
    if (!is_published && !find_origin(repository.host, refs.id).ticket.empty()) {
        edits.next.push_back("Or open a pull request: squads land " + refs.id + " --pr");
    }
    return edits;
}

Edits describe_edits(const Repository& repository, const RunReport& run) {
    const RunChanges changes(repository, run.id);
    const auto command = [&](const char* name) {
        return fmt::format("squads {} {}", name, run.id);
    };
    const std::string branch = changes.refs.branch_name();
    Edits edits{"none"};
    Row sentences;
    if (changes.landed < changes.merged.size()) {
        edits = on_branch(repository, changes);
        sentences.push_back(edits.text);
    } else if (!changes.undone.empty() && changes.in_place.empty()) {
        edits = {"saved", "", "", {"Put them back: " + command("land")}};
        sentences.emplace_back("The edits have been undone.");
    }
    if (!changes.in_place.empty() || (changes.landed > 0 && edits.place == "none")) {
        sentences.emplace_back(
            changes.in_place.empty() ? "The edits have been landed in your checkout."
            : edits.place == "none"  ? "The edits are in your checkout."
                                     : "Some tasks have edited your checkout itself.");
        if (edits.place == "none") {
            edits = {
                "checkout", changes.landed > 0 ? branch : "", "", {"See them: " + command("diff")}};
        }
        edits.next.push_back("Take them back: " + command("undo"));
    }
    if (!changes.unmerged.empty() && run.status != RunStatus::Completed) {
        edits.place = edits.place == "none" ? "saved" : edits.place;
        sentences.push_back(fmt::format("Work that has not been accepted is saved under {}.",
                                        changes.refs.folder()));
        edits.next.push_back(fmt::format("See a task's work: {} TASK", command("diff")));
    }
    edits.text = !sentences.empty()                 ? fmt::to_string(fmt::join(sentences, " "))
                 : run.status == RunStatus::Running ? "No file has been changed yet."
                                                    : "There are no edits to land or undo.";
    return edits;
}

}  // namespace

RunChanges::RunChanges(const Repository& repository, const std::string& id) : refs{id} {
    const std::string lines =
        repository.git.run({"for-each-ref", "--format=%(refname) %(objectname) %(tree) %(parent)",
                            refs.folder(), refs.branch()});
    for (const std::string_view line : split(lines, '\n')) {
        if (std::vector<std::string_view> words = split(line, ' '); words.size() >= 3) {
            words.resize(4);
            all[std::string(words[0])] = {std::string(words[1]), std::string(words[2]),
                                          std::string(words[3])};
        }
    }
    base = at(refs.base());
    std::map<std::string, std::string> trees;  // Of the commits on the branch.
    if (base) {
        merged = at(refs.branch()) ? repository.list(base->id, refs.branch()) : merged;
        std::ranges::reverse(merged);
        trees[base->id] = base->tree;
    }
    for (size_t position = 0; position < merged.size(); ++position) {
        trees[merged[position].id] = merged[position].tree;
        landed =
            merged[position].id == at(refs.landed()).value_or(Commit{}).id ? position + 1 : landed;
    }
    for (const auto& [ref, commit] : all) {
        const bool is_work = ref.find('/', refs.folder().size()) != std::string::npos;
        if (is_work && !trees.contains(commit.id) &&
            (!trees.contains(commit.parent) || trees[commit.parent] != commit.tree)) {
            unmerged.push_back(ref);
        }
    }
    const std::vector<Commit> states =
        at(refs.checkout()) ? repository.list("", refs.checkout()) : std::vector<Commit>();
    std::vector<Step>* steps = &in_place;
    for (size_t position = 0; position + 1 < states.size(); ++position) {
        const Commit& state = states[position];
        steps = state.id == at(refs.undone()).value_or(Commit{}).id ? &undone : steps;
        if (state.subject == not_the_runs) {
            continue;
        }
        if (steps->empty() || steps->front().from != state.tree) {
            steps->insert(steps->begin(), {"", state.tree});
        }
        steps->front().from = states[position + 1].tree;
    }
}

std::optional<Commit> RunChanges::at(const std::string& ref) const {
    const auto found = all.find(ref);
    return found == all.end() ? std::nullopt : std::optional(found->second);
}

Reply find_edits(const Host& host, const RunReport& run) {
    const std::optional<Layout> layout = find_layout(host, run.workspace);
    if (!layout) {
        return {.data = Edits{
                    "checkout", "",
                    fmt::format(
                        "Any edits are in {}. It is no git repository, so they cannot be undone.",
                        run.workspace.string())}};
    }
    return {.data = describe_edits({host, *layout}, run)};
}

}  // namespace squads::git
