#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "lesto/error.h"

namespace lesto {

struct TranslatorOptions {
  std::string device = "auto";
  std::string precision = "auto";
  int threads = 0;
};

// The flags of `lesto translate`. What is not set comes from the model's folder.
struct TranslateOptions {
  std::optional<std::int64_t> beam{};
  std::optional<double> length_penalty{};
  std::optional<std::int64_t> max_length{};
  std::optional<std::int64_t> batch_tokens{};
  bool raw = false;
  std::vector<std::string> langs{};  // source and target, for a model that writes several
  // Told of each translation that a person should look at, and why.
  std::function<void(const std::string&)> warn = [](const std::string&) {};
};

// A model folder, or a model in the Hugging Face cache by its name, loaded. Threads may share one.
// Text is UTF-8.
class Translator {
 public:
  explicit Translator(const std::filesystem::path& folder, const TranslatorOptions& options = {});
  ~Translator();
  Translator(Translator&& other) noexcept;
  Translator& operator=(Translator&& other) noexcept;

  // One for each. Unless raw, each line break within a text stays where it is.
  std::vector<std::string> translate(std::span<const std::string> lines,
                                     const TranslateOptions& options = {});

  // The natural log of each target's probability, its end token included.
  std::vector<double> score(std::span<const std::string> sources,
                            std::span<const std::string> targets);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace lesto
