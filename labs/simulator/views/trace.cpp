// Follows one thread through each launch, and prints its source lines, its loads and its stores.
//
// An optimizer interleaves the instructions of several lines. So a line is printed when it first
// runs in each round of a loop, and again only if it then has a value to show. It also moves
// address arithmetic far ahead, so a line that does more than compute is not printed for its
// arithmetic.
#include <charconv>
#include <cstdio>

#include "simulator/machine/orderly.h"
#include "simulator/runtime/runtime.h"
#include "simulator/views.h"
#include "simulator/views/values.h"

namespace cudalabs::sim {
namespace {

// Prints the first lines of a launch at once. Of the rest, it keeps the last few for the end.
class TraceOutput {
 public:
  void print(const std::string &line) {
    if (++lines_ <= first_lines) return write(line);
    last_.push_back(line);
    if (last_.size() > last_lines) last_.pop_front();
  }

  void end_launch() {
    if (lines_ > first_lines + last_lines)
      write(concat("  ... ", amount(lines_ - first_lines - last_lines, "line"), " left out ..."));
    for (const std::string &line : last_) write(line);
    last_.clear();
    lines_ = 0;
  }

 private:
  static constexpr size_t first_lines = 10'000, last_lines = 200;
  static void write(const std::string &line) { std::fprintf(stderr, "%s\n", line.c_str()); }

  size_t lines_ = 0;
  std::deque<std::string> last_;
};

std::string number_and_index(uint64_t number, const Dimensions &in) {
  return concat(number, volume(in) == in[0] ? "" : " = " + index_text(number, in));
}

struct TracedLine {
  SourceLine at;
  bool only_computes = true;
  std::string text;  // Read at its first use.
};

bool only_computes(const Instruction &op) { return op.effect <= Effect::either; }

class Tracer : public Observer {
 public:
  Tracer(uint64_t block, uint64_t thread) : block_(block), thread_(thread) {}

  void on_launch_start(Launch &launch) override {
    const LaunchConfig &config = launch.config;
    ++launches_;
    most_blocks_ = std::max(most_blocks_, volume(config.grid));
    most_threads_ = std::max(most_threads_, volume(config.block));
    thread_state_ =
        block_ < volume(config.grid) && thread_ < volume(config.block) ? waiting : absent;
    if (thread_state_ == absent) return;
    has_found_thread_ = true;
    output_.print(concat("trace: launch ", launches_, ", `", kernel_name(launch.program),
                         "`, block ", number_and_index(block_, config.grid), ", thread ",
                         number_and_index(thread_, config.block)));
    if (std::exchange(program_, &launch.program) != &launch.program) find_lines();
    if (is_library_kernel()) {
      thread_state_ = absent;
      return output_.print("  This kernel is a library's, and is not traced.");
    }
    print_arguments(launch);
    lines_of_round_.clear();
    last_line_ = nullptr;
  }

  void on_launch_end(Launch &, bool /*has_succeeded*/) override {
    if (!attempt_.empty()) print_step(attempt_ + ", which did not happen");
    if (thread_state_ == waiting)
      output_.print(
          "  The launch stopped before this thread started. Trace a thread that the report names.");
    if (thread_state_ == running) output_.print("  The launch stopped with this thread here.");
    output_.end_launch();
    attempt_.clear();
    awaited_ = nullptr;
  }

  void on_block_start(Block &block) override {
    for (Warp &warp : block.warps) warp.single_step(*this, has_thread(warp, all_lanes));
  }

  void on_instruction(Warp &warp, const Instruction &op, Lanes lanes) override {
    if (!has_thread(warp, warp.path.lanes)) return;
    thread_state_ = running;
    print_result(warp);
    attempt_.clear();
    if (warp.path.pc <= last_pc_) lines_of_round_.clear();
    last_pc_ = warp.path.pc;
    if (!has(lanes, lane()) && op.effect != Effect::branch) return;
    line_ = lines_by_site_[warp.site()];
    if ((!only_computes(op) || line_->only_computes) && lines_of_round_.insert(line_).second)
      print_line();

    if (op.moves_registers && op.space != Space::param) {
      const uint64_t address = addresses_of(warp, op)[lane()];
      const Region *region = region_near(warp, address);
      attempt_ = concat(op.effect == Effect::load ? "load   " : "store  ",
                        region != nullptr ? names_.place(*region, address - region->address)
                                          : concat("address ", address));
    }
    if (op.effect == Effect::collective && op.is_result_used) await(op, operation_of(op));
  }

  void on_access(Warp &warp, const Access &access) override {
    if (!has_thread(warp, access.is_broadcast ? all_lanes : access.lanes)) return;
    const Instruction &op = warp.instruction();
    const Region &region = *access.region;
    if (&region == &warp.launch.nowhere) {
      if (!attempt_.empty()) print_step(attempt_ + ", which is a fault");
      return;
    }
    attempt_.clear();
    // Calls pass their arguments through local memory, and a cp.async stores garbage at first.
    if (op.space == Space::param || (region.space == Space::local && op.is_in_library) ||
        access.purpose == Purpose::single_read ||
        (access.purpose == Purpose::start_copy && access.kind == Access::write))
      return;
    const uint32_t at = access.offsets[access.is_broadcast ? 0 : lane()];
    const uint32_t offset = region.space == Space::local ? at / 16 / warp_size * 16 + at % 16 : at;
    const std::string place = names_.place(region, offset);
    if (access.kind == Access::atomic) {
      std::string text = concat("atomic ", place, ": ", operation_of(op));
      for (size_t i = 1; i < op.in.size(); ++i)
        text += (i == 1 ? " " : ", ") + register_text(warp, op.in[i], op.type);
      return op.is_result_used ? await(op, text) : print_step(text);
    }
    print_step(concat(access.kind == Access::read ? "load   " : "store  ", place, " = ",
                      moved_values(warp, access, region.data() + at)));
  }

  void on_exit(Warp &warp, Lanes lanes) override {
    if (!has_thread(warp, lanes)) return;
    output_.print("  The thread ends.");
    thread_state_ = ended;
  }

  void say_if_never_found() const {
    if (has_found_thread_) return;
    const std::string why =
        launches_ == 0
            ? "No kernel ran."
            : concat("The largest grid had ", amount(most_blocks_, "block"),
                     ", and the largest block ", amount(most_threads_, "thread"),
                     ". Both are numbered from 0, as x + y * width + z * width * height.");
    const std::string text =
        concat("trace: no launch had a block ", block_, " with a thread ", thread_, ". ", why);
    std::fprintf(stderr, "%s\n", text.c_str());
  }

 private:
  unsigned lane() const { return thread_ % warp_size; }
  bool has_thread(const Warp &warp, Lanes lanes) const {
    return thread_state_ != absent && warp.block.number == block_ &&
           warp.number == thread_ / warp_size && has(lanes, lane());
  }

  void find_lines() {
    lines_.clear();
    lines_by_site_.clear();
    for (const Instruction &op : program_->code) {
      const SourceLine at = line_of(*program_, lines_by_site_.size());
      TracedLine &line = lines_.try_emplace(at, TracedLine{at}).first->second;
      line.only_computes &= only_computes(op);
      lines_by_site_.push_back(&line);
    }
  }

  bool is_library_kernel() const {
    const auto is_own = [](const Instruction &op) { return op.users_location != 0; };
    return program_->module->locations.size() > 1 &&
           std::none_of(program_->code.begin(), program_->code.end(), is_own);
  }

  void print_line() {
    const SourceLine &at = line_->at;
    if (at.line == 0 || std::exchange(last_line_, line_) == line_) return;
    if (line_->text.empty()) line_->text = concat("  ", short_place(at), ": ", at.text());
    output_.print(line_->text);
  }

  void print_step(const std::string &text) {
    print_line();
    output_.print("        " + text);
    print_new_names();
  }

  // An atomic or a shuffle has its result only when the thread's next instruction starts.
  void await(const Instruction &op, const std::string &text) {
    awaited_ = &op;
    awaited_text_ = text;
  }

  void print_result(Warp &warp) {
    const Instruction *op = std::exchange(awaited_, nullptr);
    if (op == nullptr) return;
    print_step(concat(awaited_text_, op->effect == Effect::collective ? " gives " : ", old value ",
                      register_text(warp, op->out[0], op->out[0].type)));
  }

  void print_arguments(Launch &launch) {
    const Routine &kernel = launch.program.kernel();
    std::string text;
    for (size_t i = 0; i < kernel.parameters.size(); ++i) {
      const Type type = kernel.function->parameters[i].type;
      const auto &[offset, bytes, name] = kernel.parameters[i];
      text += i == 0 ? "  arguments: " : ", ";
      text += bytes == type.bytes()
                  ? names_.value_at(launch.gpu, launch.parameters.data() + offset, type)
                  : "{" + amount(bytes, "byte") + "}";
    }
    if (!text.empty()) output_.print(text);
    print_new_names();
  }

  void print_new_names() {
    for (const std::string &sentence : names_.take_introductions())
      output_.print("        (" + sentence + ")");
  }

  std::string moved_values(Warp &warp, const Access &access, const std::byte *data) {
    const Instruction &op = warp.instruction();
    if (!op.moves_registers) return raw_text(std::span(data, access.bytes));
    std::string text;
    for (unsigned i = 0; i < access.bytes / op.type.bytes(); ++i) {
      text += i == 0 ? "" : ", ";
      // Another lane may have stored to the same place, so a store's own values are in its
      // registers.
      text += access.kind == Access::write
                  ? register_text(warp, op.in[i + 1], op.type)
                  : names_.value_at(warp.gpu, data + i * op.type.bytes(), op.type);
    }
    return access.bytes > op.type.bytes() ? "{" + text + "}" : text;
  }

  std::string register_text(Warp &warp, const Register &from, Type type) {
    return names_.value(warp.gpu, warp.registers.read_any(from)[lane()], type);
  }

  const uint64_t block_, thread_;
  uint64_t launches_ = 0, most_blocks_ = 0, most_threads_ = 0;
  bool has_found_thread_ = false;
  enum { absent, waiting, running, ended } thread_state_ = absent;
  TraceOutput output_;
  RegionNames names_;

  const Program *program_ = nullptr;
  std::map<SourceLine, TracedLine> lines_;  // The lines below point to these.
  std::vector<TracedLine *> lines_by_site_;
  std::set<TracedLine *> lines_of_round_;  // Those that ran since the last jump back.
  TracedLine *line_ = nullptr;             // The running one.
  TracedLine *last_line_ = nullptr;        // The last that was printed.
  uint32_t last_pc_ = 0;

  std::string attempt_;  // The running load or store, until it has succeeded.
  const Instruction *awaited_ = nullptr;
  std::string awaited_text_;
};

const Tracer *tracer = nullptr;

}  // namespace

void start_trace(const std::string &thread) {
  uint64_t block_number = 0, thread_number = 0;
  const char *end = thread.c_str() + thread.size();
  const auto block = std::from_chars(thread.c_str(), end, block_number);
  const auto last = std::from_chars(std::min(block.ptr + 1, end), end, thread_number);
  if (block.ec != std::errc() || *block.ptr != ',' || last.ec != std::errc() || last.ptr != end) {
    throw std::invalid_argument(
        "--trace takes BLOCK,THREAD, such as 0,5, not '" + thread +
        "'. Each is one number, from 0: x + y * width + z * width * height");
  }
  auto observer = std::make_unique<Tracer>(block_number, thread_number);
  tracer = observer.get();
  runtime().gpu.attach(std::move(observer));
}

void end_trace() {
  if (tracer != nullptr) tracer->say_if_never_found();
}

}  // namespace cudalabs::sim
