#include <algorithm>
#include <cmath>

#include "io/json.h"
#include "io/safetensors.h"
#include "model/model.h"
#include "model/tokenizer_files.h"

namespace lesto::model {
namespace {

std::vector<nn::Parameter> parameters_in(View flat, const nn::Parameters& parameters) {
  std::vector<nn::Parameter> held = parameters.table();
  std::erase_if(held,
                [&](const nn::Parameter& parameter) { return parameter.slot.offset >= flat.cols; });
  return held;
}

}  // namespace

void save_flat(AtomicFolder& files, std::string_view name, const nn::Parameters& parameters,
               View flat, ops::Backend& backend) {
  const std::vector<nn::Parameter> held = parameters_in(flat, parameters);
  std::vector<std::pair<std::string, io::Shape>> tensors;
  tensors.reserve(held.size());
  for (const nn::Parameter& parameter : held)
    tensors.emplace_back(parameter.name, stored_shape(parameter));
  std::string pending = io::safetensors_header(tensors);  // small tensors share a write
  for (const nn::Parameter& parameter : held) {
    const auto values = backend.download<float>(parameter.slot.in(flat));
    if (!std::ranges::all_of(values, [](float x) { return std::isfinite(x); })) {
      fail("{} was not saved, because {} is not finite", name, parameter.name);
    }
    const std::string_view bytes(reinterpret_cast<const char*>(values.data()),
                                 values.size() * sizeof(float));
    if (pending.size() + bytes.size() < 1 << 20) {
      pending += bytes;
    } else {
      files.append(name, std::exchange(pending, {}));
      files.append(name, bytes);
    }
  }
  files.append(name, pending);
}

void load_flat(const std::filesystem::path& path, const nn::Parameters& parameters, View flat,
               ops::Backend& backend) {
  const io::TensorFile file = io::open_safetensors(path);
  for (const nn::Parameter& parameter : parameters_in(flat, parameters)) {
    const auto stored = file.tensors.find(parameter.name);
    if (stored == file.tensors.end() || stored->second.shape != stored_shape(parameter)) {
      fail("{} is damaged: {} is missing or has another shape", file.name, parameter.name);
    }
    std::vector<float> values(parameter.slot.rows * parameter.slot.cols);
    file.read(parameter.name, 0, values);
    backend.upload(parameter.slot.in(flat), values);
  }
}

std::vector<Index> stored_shape(const nn::Parameter& parameter) {
  const nn::Slot& slot = parameter.slot;
  if (parameter.role == nn::Role::bias || parameter.role == nn::Role::gain) return {slot.cols};
  return {slot.rows, slot.cols};
}

void save(const Model& model, ops::Backend& backend, AtomicFolder& files) {
  const nn::Architecture& architecture = model.network.architecture();
  files.append("config.json", io::to_text(model_json(architecture)));
  files.append("generation_config.json",
               io::to_text(generation_json({architecture, model.generation})));
  save_tokenizer(model.tokenizer, model.languages, architecture.max_positions, files);
  const nn::Parameters& parameters = model.network.parameters();
  save_flat(files, "model.safetensors", parameters, parameters.flat(), backend);
}

}  // namespace lesto::model
