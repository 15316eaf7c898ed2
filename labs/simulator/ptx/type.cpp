#include "simulator/ptx/type.h"

#include <map>

namespace cudalabs::sim {

std::optional<Type> type_named(std::string_view name) {
  using enum Type::Kind;
  static const std::map<std::string_view, Type> types = {{"b8", {untyped, 8}},
                                                         {"b16", {untyped, 16}},
                                                         {"b32", {untyped, 32}},
                                                         {"b64", {untyped, 64}},
                                                         {"u8", {unsigned_int, 8}},
                                                         {"u16", {unsigned_int, 16}},
                                                         {"u32", u32},
                                                         {"u64", u64},
                                                         {"s8", {signed_int, 8}},
                                                         {"s16", {signed_int, 16}},
                                                         {"s32", s32},
                                                         {"s64", {signed_int, 64}},
                                                         {"f16", f16},
                                                         {"f32", f32},
                                                         {"f64", f64},
                                                         {"bf16", {bfloat, 16}},
                                                         {"f16x2", {ieee, 32, true}},
                                                         {"bf16x2", {bfloat, 32, true}},
                                                         {"tf32", {tensor_float, 32}},
                                                         {"pred", pred}};
  const auto found = types.find(name);
  return found == types.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace cudalabs::sim
