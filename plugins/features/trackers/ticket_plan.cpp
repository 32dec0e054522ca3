#include "ticket_plan.hpp"

#include <fmt/format.h>

#include <squads/clean_worktree.hpp>
#include <squads/support/config.hpp>
#include <squads/untrusted.hpp>

#include "listing.hpp"

namespace squads::trackers {
namespace {

constexpr Micros usual_ticket_cap = 5'000'000;
constexpr std::int64_t usual_ticket_timeout_ms = 30 * 60'000;
constexpr size_t longest_ticket = 64 << 10;

constexpr const char* solve_text =
#include "solve.md.inc"
    ;

}  // namespace

std::string target_for(const Job& job) {
    return "ticket:" + job.id;
}

Micros ticket_cap(const Places& places) {
    return load_config(places).agent_budget.value_or(usual_ticket_cap);
}

Plan plan_to_solve(const Places& places, const Job& job, const Ticket& ticket,
                   const std::optional<std::string>& check) {
    const Config config = load_config(places);
    const std::string command = check.value_or(check_command(config, places.workspace));
    const Micros cap = ticket_cap(places);
    const std::string text =
        as_untrusted("the ticket", clip(describe_ticket(ticket), longest_ticket));
    PlanTask task{
        .name = "solve",
        .role = "engineer",
        .prompt = {{.value = Value::Task}, {.text = fmt::format("\n\n{}\n{}", solve_text, text)}},
        .workspace = worktree_kind,
        .check = project_check,
        .title = one_line(ticket.title)};
    return {
        .target = target_for(job),
        .source = job.url,
        .task = fmt::format("Resolve the ticket {}.", job.id),
        .tasks = {std::move(task)},
        .defaults = {config.backends, "sonnet", cap, usual_ticket_timeout_ms, clean_worktree_kind},
        .check_command = command,
        .distrusted = true};
}

}  // namespace squads::trackers
