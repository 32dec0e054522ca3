#include "target.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <squads/support/config.hpp>
#include <squads/support/field.hpp>

namespace squads::remote {
namespace {

// With --export=NONE a task may have no HOME and no PATH. A login shell supplies the user's own.
constexpr const char* start_on_node =
    R"sh([ -n "$HOME" ] && exec "$0" "$1"; )sh"
    R"sh(export HOME="$(/usr/bin/getent passwd "$(/usr/bin/id -u)" | /usr/bin/cut -d: -f6)"; )sh"
    R"sh(exec /bin/sh -lc 'exec "$0" "$1"' "$0" "$1")sh";

void read_resources(const Field& field, Target& target) {
    constexpr std::string_view keys[] = {"partition", "cpus",    "memory",
                                         "options",   "program", "forward"};
    field.allow_only(keys);
    if (const Field partition = field["partition"]) {
        target.partition = trim(partition.nonblank_text());
        target.options.push_back("--partition=" + target.partition);
    }
    if (const Field cpus = field["cpus"]) {
        target.options.push_back(fmt::format("--cpus-per-task={}", cpus.whole_number(1, 65'535)));
    }
    if (const Field memory = field["memory"]) {
        const auto size = parse_size(memory.is_text() ? memory.text() : "");
        if (!size) {
            memory.refuse("bad_value", "'memory' needs a size with its unit, such as 512m or 8g");
        }
        target.options.push_back(fmt::format("--mem={}M", ((*size - 1) >> 20) + 1));
    }
}

void read_settings(const Field& field, Target& target) {
    if (!field.is_map()) {
        field.refuse("wrong_type",
                     fmt::format("'{}' holds settings, such as {{{}: NAME}}", target.executor,
                                 target.is_cluster() ? "partition" : "host"));
    }
    if (target.is_cluster()) {
        read_resources(field, target);
    } else {
        constexpr std::string_view keys[] = {"host", "options", "program", "forward"};
        field.allow_only(keys);
        target.host = trim(field["host"].nonblank_text());
    }
    std::ranges::move(field["options"].texts(), std::back_inserter(target.options));
    if (const Field program = field["program"]) {
        target.program = trim(program.nonblank_text());
    }
    target.forward = field["forward"].texts();
}

}  // namespace

// Of an option given twice, ssh takes the first and srun the last.
Row Target::command(const Row& placing) const {
    Row argv;
    const auto add = [&](const Row& more) { argv.insert(argv.end(), more.begin(), more.end()); };
    if (is_cluster()) {
        add({"srun", "--nodes=1", "--ntasks=1", "--unbuffered", "--export=NONE", "--chdir=/",
             "--job-name=squads"});
        add(placing);
        add(options);
        add({"/bin/sh", "-c", start_on_node, program, link_command});
    } else {
        add({"ssh"});
        add(options);
        add({"-T", "-oBatchMode=yes", "-oConnectTimeout=20", "-oForwardAgent=no", "-oForwardX11=no",
             "--", host});
        const bool is_at_home = program.starts_with("~/");
        add({fmt::format("exec {}{} {}", is_at_home ? "~/" : "",
                         shell_quote(program.substr(is_at_home ? 2 : 0)), link_command)});
    }
    return argv;
}

// A project could otherwise send the user's code and keys wherever it liked.
Target read_target(const Host& host, const std::string& executor) {
    Target target{executor};
    const fs::path own = host.places().user / "config.yaml";
    if (const fs::path path = host.places().project / ".squad/config.yaml";
        path != own && is_file(path)) {
        if (const Document document = Document::load(path);
            document.root().is_object() && document.root().contains(executor)) {
            host.warn(fmt::format("`{}` in {} is ignored: it counts only in {}", executor,
                                  path.string(), own.string()));
        }
    }
    if (is_file(own)) {
        const Document document = Document::load(own);
        if (const Field root(document); root.is_map() && root[executor]) {
            read_settings(root[executor], target);
        }
    }
    if (!target.is_cluster() && target.host.empty()) {
        throw invalid("remote", "no machine is named for ssh",
                      "Name one with `squads config set ssh.host HOST --user`.");
    }
    return target;
}

Installation installation_of(const Places& places) {
    return {places.user.parent_path(), fs::read_symlink("/proc/self/exe"), places.programs,
            places.data};
}

std::string machine_name() {
    char name[256] = {};
    ::gethostname(name, sizeof name - 1);
    return name;
}

void require_same_version(const Hello& hello) {
    if (hello.version != SQUADS_VERSION) {
        throw invalid("remote_version",
                      fmt::format("{} has squads {}, and this is {}", clip(hello.machine, 100),
                                  clip(hello.version, 40), SQUADS_VERSION),
                      "Install the same version on both, or name it with `program` in config.");
    }
}

std::string node_blamed_in(std::string_view errors) {
    for (const std::string_view lead : {"failed on node ", "Node failure on "}) {
        if (const size_t at = errors.find(lead); at != errors.npos) {
            const std::string_view rest = errors.substr(at + lead.size());
            return std::string(rest.substr(0, rest.find_first_of(": \r\n")));
        }
    }
    return {};
}

}  // namespace squads::remote
