// Stand-ins for the trackers' APIs on loopback. They follow the providers' own descriptions, and
// refuse what those refuse: a missing version, an unbounded query, text of the wrong form.
#pragma once

#include <memory>

#include "support/scratch.hpp"

namespace squads::testing {

enum class Service { JiraCloud, JiraDataCenter, Azure, GitHub };

struct ServedTicket {
    std::string title;
    std::string description;  // Plain words, which each service gives in its own form.
    Words labels;
    bool open = true;
    Words comments;  // The same. One that was posted is as it came.
    std::vector<std::pair<std::string, std::string>> files;  // Names and contents.
    std::string acceptance_criteria;                         // GitHub has none.
    Json native;                                             // ADF or HTML, as the description.
    std::string project;                                     // If not the usual one.
    std::string type = "Task";
    int number = 0;  // The server sets it.
};

struct ServedPull {
    std::string branch;
    std::string title;
    std::string state = "open";  // Or merged, or closed.
    std::string base = "main";
    std::string body;
    bool draft = false;
    std::string closed_on;  // Today, if empty.
    int number = 0;
};

struct SeenRequest {
    std::string method;
    std::string path;
    std::map<std::string, std::string> query;
    std::map<std::string, std::string> headers;  // Names in lower case.
    std::string body;

    std::string parameter(const std::string& name, const std::string& otherwise = {}) const;
    std::string header(const std::string& name) const;
};

// What the next requests get in place of their answer.
struct Fault {
    int status = 200;
    std::string body;
    std::map<std::string, std::string> headers;
    std::string method;  // These two narrow it to some requests: `path` is any part of one.
    std::string path;
    int times = 1000;
    int after = 0;              // So many are answered first.
    bool drops = false;         // The connection ends halfway through the answer.
    bool takes_effect = false;  // The request is carried out all the same.
    bool hangs = false;         // Until the server ends, or release() is called.
};

// Its tickets are in ENG on Jira, and in acme/shop on the others.
class TrackerServer {
public:
    explicit TrackerServer(Service service);
    ~TrackerServer();

    // Puts its address and token in the environment, and appends `tracker` to .squad/config.yaml.
    void connect(Scratch& scratch) const;

    // The same, but with the section `pullRequests`.
    void take_pull_requests(Scratch& scratch) const;

    std::string add(ServedTicket ticket);  // Gives its id: "ENG-1", "1".
    void add_pull(ServedPull pull);
    void fail(Fault fault);
    void release();  // Ends all faults.
    void delay(int milliseconds);

    // Takes pushes to that bare repository, from those with the token. Gives its URL.
    std::string serve_git(const fs::path& bare);

    const std::string& url() const;
    const std::string& token() const;
    const char* type() const;
    std::string id_of(int number) const;
    std::vector<ServedTicket> tickets() const;
    std::vector<ServedPull> pulls() const;
    std::vector<SeenRequest> requests(const std::string& method = {},
                                      const std::string& path = {}) const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace squads::testing
