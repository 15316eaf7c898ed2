#!/usr/bin/env bash
# Compiles a CUDA program with cudalabs-nvcc, or takes one that was built so, and runs it. The
# options go to the program in its environment, where start.cpp reads them.
set -euo pipefail
shopt -s extglob

usage() {
  cat << 'END'
Runs a CUDA program with no GPU, and names any fault by its line.

Usage: cudalabs-sim [OPTION]... SOURCE... [NVCC'S OPTION]... [-- ARGUMENT...]
       cudalabs-sim [OPTION]... PROGRAM [ARGUMENT]...    for a program that cudalabs-nvcc built

  --seed N          choose the schedule of threads; the same seed gives the same run (default: 0)
  --keep-going      report each faulty line once, and go on
  --counts          at the end, print what each source line asked of the hardware
  --report FILE     write an HTML page: the source with its costs, faults and pictures of warps
  --trace B,T       print the lines, loads and stores of thread T of block B, in every launch;
                    each is one number, from 0: x + y * width + z * width * height
  --sim-arch 75|80  the card: a few SMs of a T4, or of an A100 (default: 80)
  --sim-sms N       its number of SMs (default: 4)
  --help, --version

The exit code is the program's own. It is 1 after a fault, 2 if the program cannot be built or
started, and 3 if it needs something that the simulator lacks.
END
}

fail() {
  echo "cudalabs-sim: $*" >&2
  exit 2
}

# Sets CUDALABS_SIM_SEED for --seed, and so on.
set_option() {
  local name=${1#--}
  name=${name#sim-} && name=${name//-/_}
  export "CUDALABS_SIM_${name^^}=$2"
}

is_program() { [ -f "$1" ] && [ -x "$1" ] && [[ ${1##*/} != *.@(cu|c|cc|cpp|cxx|o|a|so) ]]; }

# With no driver such a program cannot even be loaded, so the simulator has no chance to say this.
refuse_driver_calls() {
  if grep -qF libcuda.so.1 "$1" && [[ $(ldd "$1" 2>&1) == *'libcuda.so.1 => not found'* ]]; then
    echo 'cudalabs-sim: the simulator does not support the driver API, which the program calls' >&2
    exit 3
  fi
}

for_nvcc=() program='' source='' output=''
while [ $# -gt 0 ] && [ -z "$program" ]; do
  option=$1
  shift
  case $option in
    --) break ;;
    -h | --help) usage && exit ;;
    --version) echo 'cudalabs-sim @VERSION@' && exit ;;
    --keep-going | --counts) set_option "$option" 1 ;;
    --@(seed|sim-arch|sim-sms|report|trace)=*) set_option "${option%%=*}" "${option#*=}" ;;
    --@(seed|sim-arch|sim-sms|report|trace))
      [ $# -gt 0 ] || fail "$option needs a value"
      set_option "$option" "$1" && shift
      ;;
    -o | --output-file)
      [ $# -gt 0 ] || fail "$option needs a value"
      output=$1 && shift
      ;;
    -*) for_nvcc+=("$option") ;;
    *)
      if [ ${#for_nvcc[@]} -eq 0 ]; then
        [ -f "$option" ] || type -P "$option" > /dev/null || fail "there is no file $option"
        [ -f "$option" ] || option=$(type -P "$option")
        is_program "$option" && program=$option && continue
      elif ! [ -e "$option" ] && [[ ${for_nvcc[-1]} != -* ]]; then
        fail "there is no file $option; the program's own arguments come after --"
      fi
      [ -z "$source" ] && [ -f "$option" ] && source=$option
      for_nvcc+=("$option")
      ;;
  esac
done

if [ -n "$program" ]; then
  if grep -qF __cudaRegisterFatBinary "$program" && ! grep -qF cudalabs_sim_bind "$program"; then
    fail "$program was built for a real GPU; build it with cudalabs-nvcc in place of nvcc"
  fi
  refuse_driver_calls "$program"
  [ "${1-}" != -- ] || shift
  [[ $program == */* ]] || program=./$program
  exec "$program" "$@"
fi

[ ${#for_nvcc[@]} -gt 0 ] || fail 'give it a source file or a program; --help says more'
[ "${CUDALABS_SIM_ARCH-}" != 75 ] || for_nvcc+=(-arch=sm_75)
folder=$(mktemp -d) && trap 'rm -rf "$folder"' EXIT
built=${output:-$folder/program}
"$(dirname "$(readlink -f "$0")")/cudalabs-nvcc" "${for_nvcc[@]}" -o "$built" >&2 < /dev/null || exit 2
[ -x "$built" ] || fail "these options of nvcc build no program"
refuse_driver_calls "$built"

# The program takes this process's place, so it runs from an open file that has no name any more.
exec {file}< "$built"
rm -rf "$folder"
exec -a "${output:-${source%.*}}" "/proc/self/fd/$file" "$@"
