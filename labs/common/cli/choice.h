// Turns --backend and --variant into a variant.
#pragma once

#include "common/cli/variant.h"

namespace cudalabs {

// Nothing for `auto`.
inline std::optional<Backend> requested_backend(const Options &options) {
  const std::string name = backend_option(options);
  if (name == "auto") return std::nullopt;
  if (name == "cuda" || name == "sim") return Backend::cuda;
  if (name == "cpu") return Backend::cpu;
  throw BadInput(options.has("backend") ? "--backend" : "CUDALABS_BACKEND",
                 " must be auto, cuda, cpu or sim, not '", name, "'");
}

// Throws BadInput unless the variant suits the backend and the command.
inline const Variant &variant_named(const Variants &variants, const std::string &name,
                                    const Options &options) {
  const Variant &variant = find_named(variants, name, "variant");
  if (const auto asked = requested_backend(options); asked && *asked != variant.backend) {
    throw BadInput("the variant ", name, " runs on the backend ", name_of(variant.backend),
                   ", but ", name_of(*asked), " was asked for");
  }
  if (!variant.is_floor || options.command == Command::bench) return variant;
  throw BadInput("the variant ", name, " has no result; only bench can run it");
}

// The one variant that the options ask for, or null if they leave the choice to the program. Throws
// NoGpu if they ask for CUDA and there is no GPU.
inline const Variant *requested_variant(const Variants &variants, const Options &options) {
  const auto backend = requested_backend(options);
  if (!backend && !options.has("variant")) return nullptr;
  const char *by_default = backend == Backend::cpu ? "cpu" : "opt";
  const std::string name = options.text("variant").value_or(by_default);
  const Variant &variant = variant_named(variants, name, options);
  if (variant.backend == Backend::cuda) require_gpu();
  if (variant.beyond_simulator != nullptr && sim::is_running())
    throw SystemError("the variant ", name, " uses ", variant.beyond_simulator,
                      ", which the simulator does not support");
  return &variant;
}

}  // namespace cudalabs
