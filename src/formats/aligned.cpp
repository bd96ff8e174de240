#include "formats/aligned.h"

#include <algorithm>

#include "io/lines.h"

namespace lesto::formats {

namespace fs = std::filesystem;

std::vector<std::vector<std::string>> read_aligned(const std::vector<fs::path>& paths,
                                                   const std::string& encoding) {
  if (std::ranges::count(paths, "-") > 1)
    fail("standard input can stand for only one of the files");
  std::vector<std::vector<std::string>> files;
  for (const fs::path& path : paths) {
    files.push_back(io::read_lines(path, encoding));
    if (files.back().size() != files.front().size()) {
      fail("{} has {} lines but {} has {}; they must match line for line", paths.front().string(),
           files.front().size(), path.string(), files.back().size());
    }
  }
  if (files.at(0).empty()) fail("{} is empty", paths.front().string());
  return files;
}

std::vector<Pair> read_pairs(const fs::path& source, const fs::path& target,
                             const std::string& encoding) {
  auto sides = read_aligned({source, target}, encoding);
  std::vector<Pair> pairs(sides[0].size());
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    pairs[i] = {std::move(sides[0][i]), std::move(sides[1][i])};
  }
  return pairs;
}

}  // namespace lesto::formats
