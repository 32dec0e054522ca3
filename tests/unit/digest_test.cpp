#include "loader/digest.hpp"

#include "support/fixture.hpp"

namespace squads::testing {

TEST(Digest, HasEachBundledManifestAsItWouldBeParsed) {
    const loader::Digest digest(BUILD_DIR "/lib/squads/plugins.digest");
    size_t manifests = 0;
    for (const fs::path& path : fs::directory_iterator(BUILD_DIR "/lib/squads/plugins")) {
        if (path.extension() == ".json") {
            const std::string text = read_file(path);
            EXPECT_EQ(Json(digest.find(text)), Json(from_text<loader::Manifest>(text))) << path;
            EXPECT_FALSE(digest.find(text + " ")) << path;
            ++manifests;
        }
    }
    EXPECT_GT(manifests, 20);
}

}  // namespace squads::testing
