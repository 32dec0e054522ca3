// The commands that take any kind of target. Each kind's own plugin does the work.
#include <fmt/format.h>

#include <squads/catalog.hpp>
#include <squads/plugin.hpp>
#include <squads/support/text.hpp>

namespace squads::catalog {
namespace {

// The flags pass through as they are, since each provider may have its own.
Reply list(const Host& host, const Json& request) {
    Reply all;
    const bool only_stories = !request.value("feature", "").empty() ||
                              request.value("stories", false) || request.value("plans", false);
    if (only_stories && request.get<ListRequest>().wants(false)) {
        return host.call("stories.list", request);
    }
    std::vector<Reply> parts = host.gather(list_topic, request);
    std::ranges::stable_partition(parts,
                                  [](const Reply& part) { return part.data.contains("squads"); });
    for (Reply& part : parts) {
        for (const auto& [kind, entries] : part.data.items()) {
            all.data[kind] = std::move(entries);
        }
        std::ranges::move(part.view, std::back_inserter(all.view));
    }
    return all;
}

// The command shows either the data or the view, so a provider with many entries can save the
// other.
Reply list_to_print(const Host& host, const Json& request) {
    Json narrowed = request;
    narrowed[host.get<bool>("host.json") ? "noView" : "noData"] = true;
    return list(host, narrowed);
}

Reply names(const Host& host, const Nothing&) {
    Row found;
    for (const Json& entries : list(host, {{"noView", true}}).data) {
        for (const Json& entry : entries) {
            found.push_back(entry.value("target", entry.at("name")));
        }
    }
    return {.data = found};
}

std::vector<Match> find_matches(const Host& host, const std::string& target) {
    std::vector<Match> matches;
    for (const Reply& reply : host.gather(find_topic, Lookup{target})) {
        std::ranges::copy(reply.data.get<std::vector<Match>>(), std::back_inserter(matches));
    }
    return matches;
}

Match find_one(const Host& host, const std::string& target) {
    std::vector<Match> matches = find_matches(host, target);
    if (const size_t colon = target.find(':'); matches.empty() && colon != std::string::npos) {
        matches = find_matches(host, target.substr(colon + 1));
        std::erase_if(matches,
                      [&](const Match& match) { return match.kind != target.substr(0, colon); });
    }
    if (std::ranges::count(matches, false, &Match::weak) > 0) {
        std::erase_if(matches, [](const Match& match) { return match.weak; });
    }
    if (matches.empty()) {
        throw invalid("unknown_target",
                      fmt::format("there is no squad, agent, recipe or file '{}'", target),
                      suggest(target, names(host, {}).data.get<Row>()));
    }
    if (matches.size() > 1 && matches[0].kind == matches[1].kind) {
        throw invalid("ambiguous",
                      fmt::format("more than one {} is called '{}'", matches[0].kind, target),
                      fmt::format("Say {} or {}.", matches[0].target, matches[1].target));
    }
    if (matches.size() > 1) {
        throw invalid(
            "ambiguous",
            fmt::format("'{}' is both a {} and a {}", target, matches[0].kind, matches[1].kind),
            fmt::format("Say {0}:{2} or {1}:{2}.", matches[0].kind, matches[1].kind, target));
    }
    return matches.front();
}

Reply resolve(const Host& host, const Lookup& request) {
    return {.data = find_one(host, request.target)};
}

template <std::string Match::* operation>
Reply pass_on(const Host& host, const Json& request) {
    const Match match = find_one(host, request.at("target"));
    Json passed = request;
    passed["target"] = match.target;
    return host.call(match.*operation, passed);
}

void declare(Plugin& plugin) {
    const Argument target{.name = "target",
                          .help = "A squad, SQUAD/AGENT, an agent, a recipe, a story or a plan",
                          .required = true,
                          .completion = "catalog.names"};
    plugin.operation(
        {.name = "catalog.print",
         .command = "list",
         .group = "Definitions",
         .summary = "List the squads, agents, recipes, stories and plans",
         .example = "squads list",
         .arguments = {{"squads", "-s,--squads", ArgumentType::Flag, "", "Only squads"},
                       {"agents", "-a,--agents", ArgumentType::Flag, "", "Only agents"},
                       {"recipes", "-r,--recipes", ArgumentType::Flag, "", "Only recipes"},
                       {"stories", "--stories", ArgumentType::Flag, "", "Only stories"},
                       {"plans", "--plans", ArgumentType::Flag, "", "Only plans"},
                       {"feature", "--feature", ArgumentType::Text, "NAME",
                        "Only this feature's stories and plans"}}},
        list_to_print);
    plugin.operation({.name = "catalog.list"}, list);
    plugin.operation(
        {.name = "catalog.show",
         .command = "show",
         .group = "Definitions",
         .summary = "Show a squad, an agent, a recipe, a story or a plan",
         .example = "squads show onboard --graph",
         .arguments = {target,
                       {"graph", "--graph", ArgumentType::Flag, "", "Only the steps, as a tree"},
                       {"mermaid", "--mermaid", ArgumentType::Flag, "",
                        "Only the steps, as a Mermaid chart"}}},
        pass_on<&Match::show>);
    plugin.operation({.name = "catalog.validate",
                      .command = "validate",
                      .group = "Definitions",
                      .summary = "Check a squad, an agent, a recipe or a plan without running it",
                      .example = "squads validate ./triage.yaml",
                      .arguments = {target}},
                     pass_on<&Match::validate>);
    plugin.operation({.name = "catalog.resolve"}, resolve);
    plugin.operation({.name = "catalog.names"}, names);
}

}  // namespace
}  // namespace squads::catalog

SQUADS_PLUGIN(plugin, "catalog", "feature", SQUADS_VERSION,
              "Finds, lists and shows what can be run") {
    squads::catalog::declare(plugin);
}
