#include <algorithm>
#include <cmath>

#include "core/atomic_folder.h"
#include "io/json.h"
#include "io/safetensors.h"
#include "model/model.h"
#include "model/tokenizer_files.h"

namespace lesto::model {
namespace {

void save_weights(const nn::Parameters& parameters, ops::Backend& backend, AtomicFolder& folder) {
  constexpr std::string_view kFile = "model.safetensors";
  std::vector<std::pair<std::string, io::Shape>> tensors;
  for (const nn::Parameter& parameter : parameters.table()) {
    tensors.emplace_back(parameter.name, stored_shape(parameter));
  }
  folder.append(kFile, io::safetensors_header(tensors));
  for (const nn::Parameter& parameter : parameters.table()) {
    const auto values = backend.download<float>(parameters[parameter.slot]);
    if (!std::ranges::all_of(values, [](float x) { return std::isfinite(x); })) {
      fail("the model was not saved, because {} is not finite", parameter.name);
    }
    folder.append(kFile,
                  {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(float)});
  }
}

}  // namespace

std::vector<Index> stored_shape(const nn::Parameter& parameter) {
  const nn::Slot& slot = parameter.slot;
  if (parameter.role == nn::Role::bias || parameter.role == nn::Role::gain) return {slot.cols};
  return {slot.rows, slot.cols};
}

void save(const Model& model, ops::Backend& backend, const std::filesystem::path& folder) {
  AtomicFolder files(folder);
  const nn::Architecture& architecture = model.network.architecture();
  files.append("config.json", io::to_text(model_json(architecture)));
  files.append("generation_config.json",
               io::to_text(generation_json({architecture, model.generation})));
  save_tokenizer(model.tokenizer, model.languages, architecture.max_positions, files);
  save_weights(model.network.parameters(), backend, files);
  files.commit();
}

}  // namespace lesto::model
