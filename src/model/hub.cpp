#include "model/hub.h"

#include <algorithm>
#include <cstdlib>

#include "io/input.h"
#include "text/unicode.h"

namespace lesto::model {
namespace {

namespace fs = std::filesystem;

bool is_there(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

// OWNER/MODEL. If there is a folder OWNER, a path was meant, and no server should hear of it.
bool is_hub_name(const fs::path& name) {
  const auto fits = [](const fs::path& part) {
    const auto plain = [](unsigned char c) {
      return std::isalnum(c) || c == '-' || c == '_' || c == '.';
    };
    return std::isalnum(static_cast<unsigned char>(*part.c_str())) &&
           std::ranges::all_of(part.native(), plain);
  };
  return fits(name.parent_path()) && fits(name.filename()) && !is_there(name.parent_path());
}

// As huggingface_hub finds it.
fs::path hub_cache() {
  const std::array<std::pair<const char*, const char*>, 5> places{
      {{"HF_HUB_CACHE", ""},
       {"HUGGINGFACE_HUB_CACHE", ""},
       {"HF_HOME", "hub"},
       {"XDG_CACHE_HOME", "huggingface/hub"},
       {"HOME", ".cache/huggingface/hub"}}};
  for (const auto& [variable, below] : places) {
    const char* value = std::getenv(variable);
    if (value == nullptr) continue;
    const char* home = std::getenv("HOME");
    const bool at_home = std::string_view(value).starts_with("~/") && home != nullptr;
    return (at_home ? fs::path(home) / (value + 2) : value) / below;
  }
  return {};
}

// Empty unless the weights are there: a tokenizer alone is often cached.
fs::path cached(const fs::path& name) {
  const fs::path model = hub_cache() / ("models--" + text::replace_all(name.native(), "/", "--"));
  if (!is_there(model / "refs/main")) return {};
  const fs::path snapshot =
      model / "snapshots" / text::trim(io::read_file(model / "refs/main", 256));
  const bool whole = !weights_in(snapshot).empty() && is_there(snapshot / "vocab.json");
  return whole ? snapshot : fs::path();
}

}  // namespace

fs::path locate(const fs::path& name) {
  std::error_code ignored;
  if (is_there(name / "checkpoints") && !is_there(name / "config.json")) {
    fail("the run in {0} has not finished; resume it, or name a folder in {0}/checkpoints",
         name.string());
  }
  if (fs::is_directory(name, ignored)) return name;
  if (!is_hub_name(name))
    fail("there is no model folder {}; `lesto train` makes one", name.string());
  fs::path snapshot = cached(name);
  if (snapshot.empty()) {
    fail(
        "{0} is neither a folder nor in the Hugging Face cache; fetch it with `hf download {0}`, "
        "or use the Python package's `lesto`, which downloads",
        name.string());
  }
  return snapshot;
}

bool needs_download(const fs::path& name) { return is_hub_name(name) && cached(name).empty(); }

fs::path weights_in(const fs::path& folder) {
  for (const char* file : {"model.safetensors", "pytorch_model.bin"}) {
    if (is_there(folder / file)) return folder / file;
  }
  return {};
}

}  // namespace lesto::model
