#include "simulator/instructions/builtins.h"

#include <cstdio>

namespace cudalabs::sim {
namespace {

std::string text_at(Warp &warp, unsigned lane, uint64_t address) {
  if (address == 0) return "(null)";
  std::string text;
  while (const char letter = load_one(warp, lane, address++, 1)) text += letter;
  return text;
}

// The arguments are the format, and the address of the values, each of which is aligned.
uint64_t print(Warp &warp, unsigned lane, const uint64_t *arguments) {
  const std::string format = text_at(warp, lane, arguments[0]);
  uint64_t address = arguments[1], taken = 0;
  const auto take = [&](unsigned bytes) {
    address = round_up(address, bytes) + bytes;
    ++taken;
    return load_one(warp, lane, address - bytes, bytes);
  };
  for (size_t at = 0; at < format.size(); ++at) {
    const size_t end = format.find_first_not_of("-+ #0123456789.*hlzjt", at + 1);
    if (format[at] != '%' || end == std::string::npos) {
      std::putchar(format[at]);
      continue;
    }
    std::string piece;
    for (const char letter : format.substr(at, end + 1 - at))
      piece += letter == '*' ? std::to_string(static_cast<int>(take(4))) : std::string(1, letter);
    const auto is_one_of = [&](std::string_view kinds) {
      return kinds.find(format[end]) != kinds.npos;
    };
    if (is_one_of("diouxXcp")) {
      const bool is_long = piece.find_first_of("lzjtp") != std::string::npos;
      is_long ? std::printf(piece.c_str(), take(8)) : std::printf(piece.c_str(), unsigned(take(4)));
    } else if (is_one_of("eEfFgGaA")) {
      std::printf(piece.c_str(), std::bit_cast<double>(take(8)));
    } else if (is_one_of("s")) {
      std::printf(piece.c_str(), text_at(warp, lane, take(8)).c_str());
    } else {
      std::fputs(piece == "%%" ? "%" : piece.c_str(), stdout);
    }
    at = end;
  }
  return taken;
}

uint64_t fail_assertion(Warp &warp, unsigned lane, const uint64_t *arguments) {
  Report(warp.launch, "a failed assert")
      .add({warp.site(), warp.thread(lane)}, "finds it false")
      .fail("It says: " + text_at(warp, lane, arguments[0]));
}

uint64_t allocate_in_kernel(Warp &warp, unsigned /*lane*/, const uint64_t *arguments) {
  const Region *region = warp.launch.memory.allocate(arguments[0]);
  return region != nullptr ? region->address : 0;
}

uint64_t free_in_kernel(Warp &warp, unsigned lane, const uint64_t *arguments) {
  if (arguments[0] == 0) return 0;
  Region *region = warp.launch.memory.find(arguments[0]);
  if (region == nullptr || region->is_freed || region->address != arguments[0]) {
    Report(warp.launch, "a bad free")
        .add({warp.site(), warp.thread(lane)}, "frees what is not allocated")
        .fail("Free only what malloc returned, and only once.");
  }
  warp.launch.memory.free(*region);
  return 0;
}

}  // namespace

Builtin builtin_named(std::string_view name) {
  if (name == "vprintf") return print;
  if (name == "__assertfail") return fail_assertion;
  if (name == "malloc") return allocate_in_kernel;
  if (name == "free") return free_in_kernel;
  throw Unsupported(concat("a kernel's call of ", plain_name(name)));
}

}  // namespace cudalabs::sim
