// PTX as it is written: what the parser makes of a module. Names point into the module's text.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "simulator/ptx/type.h"
#include "simulator/stop.h"

namespace cudalabs::sim {

enum class Space : uint8_t { generic, global, constant, shared, local, param, reg };

struct Operand {
  enum class Form {
    name,     // `name`, plus `value`.
    integer,  // These three have their bits in `value`.
    single_float,
    double_float,
    address,  // [name + value], where the name may be empty.
    list,     // {a, b} or (a, b).
    pair,     // a|b.
  };
  Form form = Form::name;
  std::string_view name;
  uint64_t value = 0;
  bool is_negated = false;
  std::vector<Operand> items;
};

// A line of CUDA C++. Each inlined copy of a line is a place of its own.
struct Place {
  unsigned file = 0, line = 0;
  unsigned caller = 0;  // The place that it was inlined at. Place 0 is nowhere.
};

struct Statement {
  std::string opcode;  // With its modifiers, as in ld.global.u32.
  Operand guard;       // Nameless if there is none.
  std::vector<Operand> operands;
  unsigned scope = 0, place = 0;
  bool is_understood = true;  // If not, that is an error only once a thread gets there.
};

// One element of an initializer: a number, or the address of `operand.name`, shifted down.
struct Initial {
  Operand operand;
  unsigned shift = 0;
};

struct Variable {
  std::string_view name;
  Space space = Space::reg;
  Type type;
  uint64_t bytes = 0, alignment = 1;
  bool is_extern = false, is_managed = false;
  bool is_numbered = false;  // %r<9> declares %r0 to %r8.
  std::vector<Initial> initial;
};

// What is declared between a pair of braces.
struct Scope {
  unsigned parent = 0;
  std::map<std::string_view, Variable> variables;
  std::map<std::string_view, unsigned> labels;  // The number of the statement that follows.
};

struct Function {
  std::string_view name;
  bool is_kernel = false;
  std::vector<Variable> results, parameters;
  uint64_t max_threads = 1024;  // From __launch_bounds__.
  std::vector<Scope> scopes;    // Empty if the function is only declared.
  std::vector<Statement> statements;
};

struct Module {
  unsigned target = 0;  // 80 for sm_80.
  std::map<std::string_view, Variable> variables;
  std::map<std::string_view, Function> functions;
  std::map<unsigned, std::string_view> files;
  std::vector<Place> places{1};
};

// Throws Unsupported for text that is not PTX as nvcc writes it.
Module parse_ptx(std::string_view text);

}  // namespace cudalabs::sim
