// The tensor cores' products, mma and wmma.mma: D = A B + C.
#include "simulator/instructions/matrix.h"
#include "simulator/instructions/reals.h"
#include "simulator/machine/meeting.h"

namespace cudalabs::sim {
namespace {

constexpr unsigned largest_fragment = 32 * 32;

// Calls `visit` with a lane, an element's shift in the register, and its index in the matrix.
void for_each_element(const Fragment &fragment, unsigned number, auto visit) {
  const unsigned count = fragment.per_register(), run = fragment.run(), columns = fragment.columns;
  const unsigned first =
      fragment.row(0, number * count) * columns + fragment.column(0, number * count);
  for (unsigned i = 0, shift = 0; i < count; ++i, shift += fragment.element.bits) {
    for (unsigned row = 0; row < 8; ++row) {
      for (unsigned j = 0; j < 4; ++j)
        visit(4 * row + j, shift, first + row * columns + j * run + i);
    }
  }
}

template <class T>
void read_fragment(const Registers &registers, const Fragment &fragment, const Register *from,
                   T *matrix) {
  const Type type = fragment.element;
  for (unsigned number = 0; number < fragment.registers(); ++number) {
    const Vector<uint64_t> values = registers.read_any(from[number]);
    for_each_element(fragment, number, [&](unsigned lane, unsigned shift, unsigned index) {
      const uint64_t bits = values[lane] >> shift;
      if constexpr (std::is_integral_v<T>) {
        matrix[index] = static_cast<T>(type.extend(bits));
      } else {
        matrix[index] = real_from(type.kind == Type::tensor_float ? bits & ~0x1fffULL : bits, type);
      }
    });
  }
}

// Floats are summed in doubles. A GPU sums with fewer bits, and may differ in the last ones.
template <class Factor, class Dot, class Sum>
void multiply(Warp &warp, const Instruction &op, Lanes lanes) {
  if (!gather_whole_warp(warp, lanes)) return;
  const Fragment &a_form = op.matrices[0], &b_form = op.matrices[1];
  const Fragment &c_form = op.matrices[2], &d_form = op.matrices[3];
  const unsigned m = a_form.rows, n = b_form.rows, k = a_form.columns;
  Factor a[largest_fragment], b[largest_fragment];
  Sum sums[largest_fragment];
  read_fragment(warp.registers, a_form, op.in.data(), a);
  read_fragment(warp.registers, b_form, op.in.data() + op.mode, b);
  read_fragment(warp.registers, c_form, op.in.data() + op.in.size() - c_form.registers(), sums);
  constexpr unsigned step = std::is_integral_v<Factor> ? 16 : 4;  // Every k is a multiple.
  for (unsigned i = 0; i < m; ++i) {
    for (unsigned j = 0; j < n; ++j) {
      for (unsigned start = 0; start < k; start += step) {
        const Factor *row = a + i * k + start, *column = b + j * k + start;
        Dot dot = 0;
#pragma GCC unroll 1  // Or it would be unrolled too soon to be vectorized.
        for (size_t term = 0; term < step; ++term) dot += row[term] * column[term];
        sums[i * n + j] += dot;
      }
    }
  }
  for (unsigned number = 0; number < op.out.size(); ++number) {
    Vector<uint64_t> values{};
    for_each_element(d_form, number, [&](unsigned lane, unsigned shift, unsigned index) {
      if constexpr (std::is_integral_v<Sum>) {
        values[lane] = op.saturates ? saturate(sums[index], s32) : sums[index];
      } else {
        values[lane] |= bits_from(sums[index], op.type) << shift;
      }
    });
    warp.registers.write_any(op.out[number], values, lanes);
  }
}

void decode_matrix_product(Decoder &decoder) {
  Instruction &op = decoder.op;
  const auto [m, n, k] = take_shape(decoder);
  const bool is_wmma = decoder.name == "wmma";
  // For wmma, those say only how the fragments were loaded.
  const unsigned a_order = decoder.need_one_of({"row", "col"});
  const unsigned b_order = decoder.need_one_of({"row", "col"});
  decoder.require(is_wmma || (a_order == 0 && b_order == 1));
  decoder.take("rn");
  op.saturates = decoder.take("satfinite");

  // wmma leaves out the types of A and B if they are f16.
  const Type d = decoder.take_type(), second = decoder.take_type();
  const bool has_four = decoder.has_type();
  const Type a = has_four ? second : f16, b = has_four ? decoder.take_type() : f16;
  const Type c = has_four ? decoder.take_type() : second;
  op.matrices = {{a, m, k, false}, {b, n, k, false}, {c, m, n, true}, {d, m, n, true}};
  const auto take = [&](const Fragment &fragment) {
    const unsigned count = decoder.inputs(fragment.register_type());
    decoder.require(!fragment.element.is_packed && fragment.element != pred &&
                    fragment.columns % (4 * fragment.run()) == 0 && count >= fragment.registers());
    return count;
  };
  decoder.require(decoder.outputs(op.matrices[3].register_type()) == op.matrices[3].registers());
  op.mode = take(op.matrices[0]);
  take(op.matrices[1]);
  take(op.matrices[2]);
  decoder.require(a.is_float() || k % 16 == 0);
  op.effect = Effect::matrix;
  op.run = a.is_float() ? multiply<double, double, double> : multiply<int16_t, int32_t, int64_t>;
}

void decode_wmma(Decoder &decoder) {
  const unsigned kind = decoder.need_one_of({"mma", "load", "store"});
  kind == 0 ? decode_matrix_product(decoder) : decode_fragment_move(decoder, kind == 1);
}

}  // namespace

Opcodes matrix_opcodes() {
  return {{"mma", decode_matrix_product}, {"wmma", decode_wmma}, {"ldmatrix", decode_matrix_load}};
}

}  // namespace cudalabs::sim
