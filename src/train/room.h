#pragma once

#include "train/recipe.h"

// Whether a run will fit, asked before it starts.
namespace lesto::training {

// The most memory that training takes, besides the corpus.
Index memory_needed(const nn::Architecture& architecture, const Device& device,
                    const Recipe& recipe, const TokenFile& corpus);

// Throws, with the flags that would make it fit, if that is more than the device has free.
void check_memory(const Device& device, const nn::Architecture& architecture, const Recipe& recipe,
                  const TokenFile& corpus, bool shape_is_fixed);

// Throws if there is no room for the model, and warns if there is none for its checkpoints.
void check_disk(const std::filesystem::path& folder, const nn::Architecture& architecture,
                const Note& note);

}  // namespace lesto::training
