// The database of messages, and its full-text index.
#pragma once

#include <set>
#include <squads/conversations.hpp>
#include <squads/support/database.hpp>
#include <squads/support/masking.hpp>

namespace squads::conversations {

std::int64_t digest_of(std::string_view bytes, std::int64_t seed = 0);

class Archive {
public:
    explicit Archive(const Host& host);

    const Host& host;
    const ServiceSettings settings;
    const fs::path folder;
    Database database;

    std::string mask(std::string text);
    const std::string& project_of(const std::string& place);

    // Gives the project those messages of the session that have none. It needs a write transaction.
    void place_session(const std::string& session, const std::string& project);

    // Masked, and under its folder's project. Returns false if it is blank or there already. It
    // needs a write transaction.
    bool add(const Message& message);
    size_t add_all(const std::vector<Message>& messages);

    std::vector<Message> find(const Filter& filter);
    Message read(std::int64_t id);

    // The ids of those that have not been extracted and that none of these runs has, newest first.
    std::vector<std::int64_t> unextracted(const Filter& filter, const std::set<std::string>& runs);
    void give_to_run(const std::vector<std::int64_t>& ids, const std::string& run);
    void mark_extracted(const std::vector<std::int64_t>& ids);

private:
    std::int64_t format();
    std::string project_of(const Message& message);
    std::int64_t free_id(std::int64_t at);
    std::vector<Message> search(const Filter& filter);

    std::optional<Masker> masker_;
    std::map<std::string, std::string> projects_;
};

}  // namespace squads::conversations
