// Texture fetches.
//
// A fetch turns coordinates into addresses, and then makes ordinary loads, which observers see. The
// arithmetic is that of the appendix "Texture Fetching" in the CUDA Programming Guide.
#include "simulator/instructions/textures/textures.h"

#include <cmath>

namespace cudalabs::sim {
namespace {

// A warp's coordinates, by axis.
using Points = std::array<Vector<float>, 3>;

// Turns a lane's direction into a face of the cube, and a point on it from (0, 0) to (1, 1).
unsigned project_on_cube(Points &points, unsigned lane) {
  const float x = points[0][lane], y = points[1][lane], z = points[2][lane];
  const float major = std::max({std::abs(x), std::abs(y), std::abs(z)});
  const unsigned face = std::abs(z) == major   ? 4 + (z < 0)
                        : std::abs(y) == major ? 2 + (y < 0)
                                               : (x < 0);
  const float s[] = {-z, z, x, x, x, -x}, t[] = {-y, -y, z, -z, -y, -y};
  points[0][lane] = (s[face] / major + 1) / 2;
  points[1][lane] = (t[face] / major + 1) / 2;
  return face;
}

// Positions are in fixed point, since a GPU interpolates with 8 bits after the point.
constexpr int fraction_bits = 8, one_texel = 1 << fraction_bits;

Vector<int32_t> positions_on(unsigned axis, Vector<float> coordinates, const Texture &texture) {
  const Texture::AddressMode mode = texture.address_modes[axis];
  if (mode == Texture::wrap || mode == Texture::mirror) {
    for (float &each : coordinates) each -= 2 * std::trunc(each / 2);
  }
  const double scale = one_texel * (texture.has_normalized_coordinates ? texture.size[axis] : 1);
  // A texel's value lies at its center, and the fraction is rounded to the nearest.
  const double shift = texture.interpolates ? 0.5 - 0.5 * one_texel : 0;
  Vector<int32_t> positions;
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    const double at = std::isnan(coordinates[lane]) ? 0 : coordinates[lane] * scale + shift;
    positions[lane] = std::floor(std::min(std::max(at, -0x1p30), 0x1p30));
  }
  return positions;
}

// Along one axis, the texel before each lane's position or the one after it.
struct Side {
  Vector<uint32_t> offsets;  // In bytes.
  Vector<float> weights;
  Lanes in_border;

  void locate(Vector<int32_t> indexes, Lanes lanes, unsigned axis, const Texture &texture) {
    const Texture::AddressMode mode = texture.address_modes[axis];
    const int32_t size = texture.size[axis], period = mode == Texture::mirror ? 2 * size : size;
    const Lanes outside = lanes & lanes_where([&](unsigned lane) {
                            return uint32_t(indexes[lane]) >= uint32_t(size);
                          });
    for (const unsigned lane : Each{outside}) {
      const int32_t phase = (indexes[lane] % period + period) % period;
      indexes[lane] = mode == Texture::clamp ? std::clamp(indexes[lane], 0, size - 1)
                                             : std::min(phase, 2 * size - 1 - phase);
    }
    in_border = mode == Texture::border ? outside : 0;
    const uint32_t stride = texture.stride(axis);
    for (unsigned lane = 0; lane < warp_size; ++lane) offsets[lane] = indexes[lane] * stride;
  }
};

// The texels around each lane's position. A corner has a bit for each axis, which chooses the side.
struct Cell {
  unsigned axes = 1;
  Vector<uint32_t> layer_offsets{};
  Side sides[3][2];

  const Side &side(unsigned corner, unsigned axis) const { return sides[axis][corner >> axis & 1]; }
};

void find_cell(Warp &warp, const Instruction &op, Lanes lanes, const Texture &texture, Cell &cell) {
  const auto input = [&](unsigned i) -> auto & { return warp.registers.read<uint32_t>(op.in[i]); };
  if (texture.kind == Texture::buffer)
    return cell.sides[0][0].locate(std::bit_cast<Vector<int32_t>>(input(1)), lanes, 0, texture);

  const Geometry geometry = Geometry::of(op);
  Points points{};
  for (unsigned axis = 0; axis < geometry.axes; ++axis)
    points[axis] = std::bit_cast<Vector<float>>(input(geometry.first_axis() + axis));
  for (const unsigned lane : Each{geometry.is_layered || geometry.is_cube ? lanes : 0}) {
    int64_t layer = geometry.is_layered ? input(1)[lane] : 0;
    if (geometry.is_cube) layer = 6 * layer + project_on_cube(points, lane);
    cell.layer_offsets[lane] = std::min(layer, texture.size[2] - 1) * texture.stride(2);
  }
  // A GPU reads a line as a plane at y = 0. With a border along y, it blends half of that in.
  cell.axes = std::max<unsigned>(geometry.axes - geometry.is_cube,
                                 texture.address_modes[1] == Texture::border ? 2 : 1);
  for (unsigned axis = 0; axis < cell.axes; ++axis) {
    const Vector<int32_t> positions = positions_on(axis, points[axis], texture);
    for (int after = 0; after <= texture.interpolates; ++after) {
      Side &side = cell.sides[axis][after];
      Vector<int32_t> indexes;
      for (unsigned lane = 0; lane < warp_size; ++lane) {
        const float fraction = (positions[lane] & (one_texel - 1)) / float{one_texel};
        indexes[lane] = (positions[lane] >> fraction_bits) + after;
        side.weights[lane] = after != 0 ? fraction : 1 - fraction;
      }
      side.locate(indexes, lanes, axis, texture);
    }
  }
}

// A warp's texels as they go into registers, by channel.
using Texels = std::array<Vector<uint32_t>, 4>;

[[gnu::noinline]] void widen(Vector<uint32_t> &channel, const Texture &texture) {
  const Type type = texture.channel;
  const float largest = (1 << (type.bits - type.is_signed())) - 1;
  for (uint32_t &value : channel) {
    value = type == f16 ? bits_from(real_from(value, f16), f32) : type.extend(value);
    if (texture.has_normalized_values)
      value = std::bit_cast<uint32_t>(std::max(static_cast<int32_t>(value) / largest, -1.0F));
  }
}

void read_corner(Warp &warp, Lanes lanes, const Texture &texture, const Cell &cell, unsigned corner,
                 Texels &texels) {
  Addresses addresses = in_all_lanes(texture.address);
  for (unsigned lane = 0; lane < warp_size; ++lane) addresses[lane] += cell.layer_offsets[lane];
  for (unsigned axis = 0; axis < cell.axes; ++axis) {
    const Side &side = cell.side(corner, axis);
    for (unsigned lane = 0; lane < warp_size; ++lane) addresses[lane] += side.offsets[lane];
    lanes &= ~side.in_border;
  }
  Packet packet;
  if (lanes != 0) load(warp, addresses, lanes, texture.texel_bytes(), packet);
  for (size_t i = 0; i < texture.channels; ++i) {
    const size_t offset = i * texture.channel.bytes();
    for (unsigned lane = 0; lane < warp_size; ++lane)
      std::memcpy(&texels[i][lane], packet.data[lane] + offset, sizeof(uint32_t));
    if (texture.channel.bits < 32) widen(texels[i], texture);
    for (const unsigned lane : Each{~lanes}) texels[i][lane] = texture.border_color[i];
  }
}

// A corner with no weight is not read, so it does not matter what it holds.
void interpolate(Warp &warp, Lanes lanes, const Texture &texture, const Cell &cell,
                 Texels &texels) {
  std::array<Vector<double>, 4> sums;
  std::fill_n(sums.begin(), texture.channels, Vector<double>{});
  for (unsigned corner = 0; corner < 1U << cell.axes; ++corner) {
    Vector<float> weights = cell.side(corner, 0).weights;
    for (unsigned axis = 1; axis < cell.axes; ++axis) {
      const Side &side = cell.side(corner, axis);
      for (unsigned lane = 0; lane < warp_size; ++lane) weights[lane] *= side.weights[lane];
    }
    const Lanes weighted = lanes & lanes_where([&](unsigned lane) { return weights[lane] != 0; });
    if (weighted == 0) continue;
    read_corner(warp, weighted, texture, cell, corner, texels);
    for (unsigned i = 0; i < texture.channels; ++i) {
      for_each_lane(weighted, [&](size_t lane) {
        sums[i][lane] += double{weights[lane]} * std::bit_cast<float>(texels[i][lane]);
      });
    }
  }
  for (unsigned i = 0; i < texture.channels; ++i) {
    for (unsigned lane = 0; lane < warp_size; ++lane)
      texels[i][lane] = std::bit_cast<uint32_t>(static_cast<float>(sums[i][lane]));
  }
}

void fetch_texels(Warp &warp, const Instruction &op, Lanes lanes, const Texture &texture) {
  Cell cell;
  find_cell(warp, op, lanes, texture, cell);
  Texels texels{};
  texture.interpolates ? interpolate(warp, lanes, texture, cell, texels)
                       : read_corner(warp, lanes, texture, cell, 0, texels);
  for (unsigned i = 0; i < 4; ++i) warp.registers.write(op.out[i], texels[i], lanes);
}

void run_fetch(Warp &warp, const Instruction &op, Lanes lanes, const Texture &texture) {
  vectorized<fetch_texels>()(warp, op, lanes, texture);
}

void decode_fetch(Decoder &decoder) {
  const Type result = decoder.take_type(), coordinate = decoder.take_type();
  decoder.require(decoder.take("v4") && result.bits == 32 && !result.is_packed &&
                  decoder.outputs(result) == 4);
  take_coordinates(decoder, coordinate);
  decoder.require(coordinate == f32 || decoder.op.in.size() == 2);
  decoder.op.effect = Effect::load;
  decoder.op.is_non_coherent = true;
  decoder.op.run = coordinate == f32 ? for_each_texture<run_fetch, Texture::sampled>
                                     : for_each_texture<run_fetch, Texture::buffer>;
}

}  // namespace

const Texture &texture_for(Warp &warp, unsigned lane, uint64_t handle, Texture::Kind wanted) {
  const std::vector<Texture> &all = warp.gpu.textures;
  const Texture *texture = handle - 1 < all.size() ? &all[handle - 1] : nullptr;
  if (texture != nullptr && texture->kind == wanted) return *texture;
  const bool is_surface = wanted == Texture::surface;
  Report report(warp.launch, is_surface ? "a bad surface object" : "a bad texture object");
  if (texture == nullptr) {
    report.add(warp.here(lane), concat("uses the handle ", handle, ", which was never created"))
        .fail("Pass the object to the kernel by value, and check the call that creates it.");
  }
  constexpr const char *kinds[] = {"an object that was destroyed", "a texture of linear memory",
                                   "a texture of an array or of pitched memory", "a surface"};
  report.add(warp.here(lane), concat("uses ", kinds[texture->kind]))
      .fail(texture->kind == Texture::destroyed
                ? "Destroy it only after the last kernel that uses it."
                : concat("This function needs ", kinds[wanted], "."));
}

void take_coordinates(Decoder &decoder, Type type, unsigned boundary) {
  constexpr uint8_t axes[] = {1, 1, 2, 2, 3, 3, 3};
  const unsigned i = decoder.need_one_of({"1d", "a1d", "2d", "a2d", "cube", "acube", "3d"});
  const Geometry geometry{axes[i], i % 2 == 1, i / 2 == 2, Geometry::Boundary(boundary)};
  const Operand &operand = decoder.take_operand();
  const unsigned inputs = geometry.first_axis() + geometry.axes;
  decoder.require(operand.form == Operand::Form::coordinates && operand.items.size() >= inputs);
  Instruction &op = decoder.op;
  for (unsigned k = 0; k < inputs; ++k)
    op.in.push_back(decoder.value_of(operand.items[k], k == 0 ? u64 : type));
  op.mode = std::bit_cast<uint32_t>(geometry);
  op.space = Space::global;
  op.has_coordinates = true;
}

Opcodes texture_opcodes() { return {{"tex", decode_fetch}}; }

}  // namespace cudalabs::sim
