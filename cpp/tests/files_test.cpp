#include <doctest.h>

#include <random>

#include "samples.h"

namespace fuserec::testing {
namespace {

namespace fs = std::filesystem;

struct Folder {
  const fs::path path =
      fs::temp_directory_path() / ("fuserec-test-" + std::to_string(std::random_device()()));
  Folder() { fs::create_directory(path); }
  ~Folder() { fs::remove_all(path); }
};

Ids numbered(const std::string& prefix, Index n) {
  std::vector<std::string> ids;
  for (Index k = 0; k < n; ++k) ids.push_back(prefix + std::to_string(k));
  return Ids(ids);
}

TEST_CASE("ids are found by their text") {
  const Ids ids = numbered("id ", 1000);
  for (Index k = 0; k < ids.size(); ++k) CHECK(ids.find("id " + std::to_string(k)) == k);
  CHECK(ids.find("id 1000") == -1);
  CHECK(Ids().find("") == -1);
  CHECK_THROWS_AS(Ids({"a", "b", "a"}), std::invalid_argument);
}

TEST_CASE("saving and loading change nothing") {
  const Folder folder;
  const PreparedData data = with_everything(20, 12);
  for (const Options& options : kinds_of_fit()) {
    const Model model = fit(data, options);
    const std::string note("any\0bytes", 9);
    save(folder.path / "model", {model, numbered("u", 21), numbered("i", 13), note});
    const SavedModel loaded = load(folder.path / "model");
    CHECK((use_everything(loaded.model) == use_everything(model)));
    CHECK(loaded.users.find("u20") == 20);
    CHECK((loaded.items[3] == "i3" && loaded.metadata == note));

    const PreparedData more = with_everything(20, 12);
    CHECK((to_bytes({fit(more, options, &loaded.model)}) == to_bytes({fit(more, options, &model)})));
  }
}

TEST_CASE("a save that is refused leaves the old file") {
  const Folder folder;
  const Model model = fit(planted(6, 5).data);
  save(folder.path / "model", {model, {}, {}, "old"});
  CHECK_THROWS_AS(save(folder.path / "model", {model, numbered("too few", 5)}), std::invalid_argument);
  CHECK(load(folder.path / "model").metadata == "old");
  CHECK_THROWS_AS(save(folder.path / "absent" / "model", {model}), fs::filesystem_error);
  CHECK_THROWS_AS(load(folder.path / "absent"), fs::filesystem_error);
}

TEST_CASE("a file that is cut or altered anywhere is refused") {
  const std::string whole = to_bytes({fit(planted(4, 3).data, kinds_of_fit()[0])});
  for (std::size_t at = 0; at < whole.size(); ++at) {
    CHECK_THROWS_AS(from_bytes(whole.substr(0, at)), ModelFileError);
    std::string altered = whole;
    altered[at] ^= char(1 << at % 8);
    CHECK_THROWS_AS(from_bytes(altered), ModelFileError);
  }
}

TEST_CASE("the models that Python archived open with their ids") {
  int n_files = 0;
  for (const fs::path& path : fs::directory_iterator(FUSEREC_MODELS)) {
    if (path.extension() != ".fuserec") continue;
    const SavedModel saved = load(path);
    CHECK((saved.users.find("101") == 1 && saved.items.find("007") == 0 && saved.items.find("7") == -1));
    ++n_files;
  }
  CHECK(n_files >= kFormatVersion);
}

}  // namespace
}  // namespace fuserec::testing
