// Unix sockets in the file system. Their paths may be longer than the 107 bytes of an address.
#pragma once

#include <squads/support/files.hpp>

namespace squads {

// None of these blocks. A connection is not open if nobody is listening, or nobody is waiting.
Descriptor listen_at(const fs::path& path);
Descriptor connect_to(const fs::path& path);
Descriptor accept_from(const Descriptor& listener);

}  // namespace squads
