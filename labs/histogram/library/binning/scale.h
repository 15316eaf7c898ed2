// A Scale finds the bins of one dimension of a histogram.
//
// Each of two dimensions can have any of twelve types, and so can the weights. Those are too many
// combinations to compile. So a batch of samples is first converted to one of four types of key:
// float, double, int64_t or uint64_t. A rule then maps each key to its bin. The rule is an IdRule,
// a RealAxis or an EdgeTable. The type and the rule are chosen once per batch.
#pragma once

#include "histogram/library/binning/edge_table.h"
#include "histogram/library/binning/real_axis.h"
#include "histogram/library/job.h"

namespace cudalabs::histogram {

struct IdRule {
  uint32_t bins;
  unsigned shift = 0;  // These two pick one half of a packed ID.
  uint64_t mask = UINT64_MAX;

  // A negative ID was converted to a huge unsigned one, so it is out of range.
  HOST_DEVICE uint32_t bin(uint64_t id) const {
    return std::min<uint64_t>(id >> shift & mask, bins);
  }
  HOST_DEVICE uint32_t guess(uint64_t id) const { return bin(id); }
};

class Scale {
 public:
  Scale(const Dimension &dimension, bool is_joint)
      : bins(dimension.axis.bins),
        ids{bins},
        spacing_(dimension.spacing),
        edges_(dimension.edges),
        key_(key_type(dimension)),
        has_table_(needs_table(dimension)),
        rounds_to_float_(has_float_edges(dimension, is_joint)),
        float_range_(dimension.axis.float_range),
        narrow_(spacing_ == Spacing::even ? dimension.axis : Axis(), rounds_to_float_),
        wide_(spacing_ == Spacing::even ? dimension.axis : Axis(), rounds_to_float_) {}

  // For a caller that bins too few numbers to repay a table. Given edges still need theirs.
  void forgo_table() { has_table_ = spacing_ == Spacing::edges; }

  // The caller must point `table` to this many bytes, aligned to 16.
  HOST_DEVICE size_t table_bytes() const { return has_table_ ? edge_table_bytes(bins) : 0; }

  // Each of `threads` threads calls this, and fills its part of the table.
  HOST_DEVICE void fill_table(uint32_t thread, uint32_t threads) const {
    const RealAxis<double> *even = spacing_ == Spacing::even ? &wide_ : nullptr;
    with_key([&]<class Key>(Key) {
      EdgeTable<Key>::fill(table, {edges_, bins, even}, thread, threads);
    });
  }

  // Calls `use(key, rule)`. The key is zero, and only conveys its type. The rule has `guess` and
  // `bin`, as RealAxis has.
  template <class Use>
  constexpr void with_rule(const Use &use) const {
    if (spacing_ == Spacing::ids) return use(uint64_t{}, ids);
    if (!has_table_) return key_ == NumberType::f32 ? use(float{}, narrow_) : use(double{}, wide_);
    with_key([&]<class Key>(Key zero) { use(zero, EdgeTable<Key>(table, bins)); });
  }

  // A bin's width. As in numpy.diff, the edges are subtracted in their own type.
  HOST_DEVICE double width(uint32_t bin) const {
    if (spacing_ == Spacing::ids) return 1;
    if (spacing_ == Spacing::even) {
      const double difference = wide_.edge(bin + 1) - wide_.edge(bin);
      return rounds_to_float_ || float_range_ ? nearest_float(difference) : difference;
    }
    return with_numbers(edges_, [&]<class T>(const T *edge) -> double {
      using Exact = std::conditional_t<std::is_integral_v<T>, uint64_t, T>;
      return static_cast<Exact>(edge[bin + 1]) - static_cast<Exact>(edge[bin]);
    });
  }

  uint32_t bins;
  IdRule ids;
  void *table = nullptr;

 private:
  // Integers and half-precision samples often lie exactly on an even edge, where RealAxis is slow.
  // With up to 1024 bins, they use an EdgeTable instead.
  static bool needs_table(const Dimension &dimension) {
    const bool is_coarse =
        is_integer(dimension.samples.type) || number_bytes(dimension.samples.type) == 2;
    if (dimension.spacing == Spacing::even) return is_coarse && dimension.axis.bins <= 1024;
    return dimension.spacing == Spacing::edges;
  }

  static NumberType key_type(const Dimension &dimension) {
    return with_numbers(dimension.samples, [&]<class T>(const T *) {
      const bool needs_64_bits = std::is_integral_v<T> && sizeof(T) == 8 &&
                                 dimension.spacing == Spacing::edges &&
                                 is_integer(dimension.edges.type);
      if (needs_64_bits) return dimension.samples.type;
      return fits_float<T> ? NumberType::f32 : NumberType::f64;
    });
  }

  template <class Use>
  constexpr void with_key(const Use &use) const {
    if (key_ == NumberType::f32) return use(float{});
    if (key_ == NumberType::f64) return use(double{});
    return key_ == NumberType::i64 ? use(int64_t{}) : use(uint64_t{});
  }

  Spacing spacing_;
  TypedPointer edges_;
  NumberType key_;
  bool has_table_, rounds_to_float_, float_range_;
  RealAxis<float> narrow_;
  RealAxis<double> wide_;
};

// The scales of both dimensions. of[0] is for the columns. In a joint histogram, of[1] is for the
// rows.
struct Scales {
  explicit Scales(const Arrays &arrays)
      : of{{arrays.columns, arrays.rows.has_value()}, {arrays.rows.value_or(Dimension()), true}},
        count(arrays.rows ? 2 : 1),
        bins(arrays.bins()) {
    if (!arrays.row_shift) return;
    of[0].ids.mask = (uint64_t{1} << *arrays.row_shift) - 1;
    of[1].ids.shift = *arrays.row_shift;
  }

  HOST_DEVICE size_t table_bytes() const { return of[0].table_bytes() + of[1].table_bytes(); }
  HOST_DEVICE void put_tables_at(void *memory) {
    of[0].table = memory;
    of[1].table = static_cast<char *>(memory) + of[0].table_bytes();
  }

  // Returns the pair's bin. Returns `bins + 1` if either sample is NaN, or else `bins` if either is
  // out of range.
  HOST_DEVICE uint32_t joint_slot(uint32_t row, uint32_t column) const {
    const uint32_t rows = of[1].bins, columns = of[0].bins;
    const uint32_t rejected = bins + ((row > rows) | (column > columns));
    return ((row < rows) & (column < columns)) ? row * columns + column : rejected;
  }

  // The divisions are in the same order as NumPy's.
  HOST_DEVICE double density(uint32_t bin, double total, double sum_of_all) const {
    return total / of[1].width(bin / of[0].bins) / of[0].width(bin % of[0].bins) / sum_of_all;
  }

  Scale of[2];
  uint32_t count, bins;
};

}  // namespace cudalabs::histogram
