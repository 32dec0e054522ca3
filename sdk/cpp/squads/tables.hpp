// Other plugins' tables, as a plugin finds them.
#pragma once

#include <squads/tables.h>

#include <squads/host.hpp>

namespace squads {

template <class Info>
struct Offer {
    std::string plugin;
    Info info;  // What the table's `describe` wrote.
    SQUADS_FIELDS(plugin, info)
};

// It loads none of them.
template <class Info>
std::vector<Offer<Info>> offers_of(const Host& host, const char* id) {
    return host.get<std::vector<Offer<Info>>>("plugins.offering", {{"table", id}});
}

template <class Table>
const Table& table_from(const Host& host, const std::string& plugin, const char* id) {
    const squads_host* raw = host.raw();
    const auto* tables = static_cast<const squads_tables_v1*>(raw->find(raw, SQUADS_TABLES_V1));
    const void* table = nullptr;
    abi::receive(
        [&](const squads_sink* out) { return tables->find(raw, plugin.c_str(), id, out, &table); });
    return *static_cast<const Table*>(table);
}

}  // namespace squads
