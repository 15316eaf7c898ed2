#include "simulator/ptx/source.h"

#include <cxxabi.h>
#include <unistd.h>

#include <climits>
#include <fstream>
#include <memory>

namespace cudalabs::sim {
namespace {

std::string_view file_of(const Module &module, unsigned place) {
  const auto file = module.files.find(module.places[place].file);
  return file == module.files.end() ? "" : file->second;
}

}  // namespace

std::string SourceLine::text() const {
  std::ifstream source(file);
  std::string found;
  for (unsigned i = 0; i < line; ++i) {
    if (!std::getline(source, found)) return "";
  }
  found.erase(found.find_last_not_of(" \t\r") + 1);
  std::ranges::replace_if(found, [](uint8_t letter) { return letter < ' '; }, ' ');
  return found.erase(0, found.find_first_not_of(' '));
}

bool is_in_library(const Module &module, unsigned place) {
  const std::string_view file = file_of(module, place);
  const auto has = [&](std::string_view part) { return file.find(part) != std::string_view::npos; };
  // nvcc finds its own headers through the folder that it is in.
  return has("/bin/../") || has("/include/cccl/") || has("-linux/include/") ||
         has("/include/c++/") || file.starts_with("/usr/include/");
}

unsigned users_place(const Module &module, unsigned place) {
  while (place != 0 && is_in_library(module, place)) place = module.places[place].caller;
  return place;
}

SourceLine source_line(const Module &module, unsigned place) {
  std::string file(file_of(module, place));
  char folder[PATH_MAX] = "";
  if (getcwd(folder, sizeof folder) != nullptr && file.starts_with(concat(folder, "/")))
    file.erase(0, concat(folder, "/").size());
  if (file.starts_with("./")) file.erase(0, 2);
  return {file, module.places[place].line};
}

std::string plain_name(std::string_view mangled) {
  std::string symbol(mangled);
  const std::unique_ptr<char, void (*)(void *)> demangled(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
  if (!symbol.starts_with("_Z") || !demangled) return symbol;
  std::string name;
  int depth = 0;
  for (const char letter : std::string_view(demangled.get())) {
    if (letter == '<' || letter == '(') ++depth;
    if (depth == 0) name += letter;
    if (letter == '>' || letter == ')') --depth;
  }
  return name.substr(name.find_last_of(": ") + 1);
}

}  // namespace cudalabs::sim
