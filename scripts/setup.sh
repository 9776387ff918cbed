# shellcheck shell=bash
# Sourced by the other scripts: the Debian 12 packages, and how to install, configure and build.
#
#   GRAUPEL_LLVM_PREFIX   an LLVM, MLIR and Flang 22 of your own, in place of Debian's
#   GRAUPEL_NO_INSTALL=1  list what is missing, and install nothing
#   GRAUPEL_JOBS          parallel jobs (default: one a core)

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit 1

llvm_packages=(clang-22 lld-22 llvm-22-dev llvm-22-tools libmlir-22-dev mlir-22-tools flang-22
  libflang-22-dev)
build_packages=(cmake make ninja-build g++ gfortran libnetcdf-dev libudunits2-dev libcli11-dev
  nlohmann-json3-dev)
# shellcheck disable=SC2034
test_packages=(libgtest-dev python3-numpy python3-pytest python3-netcdf4 python3-xarray
  python3-dev pybind11-dev libdlpack-dev python3-tqdm python3-matplotlib graphviz
  python3-venv git chromium
  openmpi-bin libopenmpi-dev libnetcdf-mpi-dev
  qemu-user libc6-dev-arm64-cross libgcc-12-dev-arm64-cross libgomp1-arm64-cross libomp-dev
  libamdhip64-dev rocm-device-libs libgomp-plugin-nvptx1)
# What pip needs beside the packages for LLVM and the build. It fetches pybind11 itself.
# shellcheck disable=SC2034
wheel_packages=(git python3-dev python3-venv libdlpack-dev)
# shellcheck disable=SC2034
lint_packages=(git clang-format-22 clang-tidy-22 shellcheck python3-venv)

jobs=${GRAUPEL_JOBS:-$(nproc)}
build_folder=build

# Runs apt-get with the rights that it needs, or fails.
apt_get() {
  local command=(env DEBIAN_FRONTEND=noninteractive apt-get -q "$@")
  if [ "$(id -u)" = 0 ]; then
    "${command[@]}"
  elif ! command -v sudo >/dev/null; then
    return 1
  elif [ -t 0 ]; then
    sudo "${command[@]}"
  else
    sudo -n "${command[@]}"
  fi
}

# install_packages [PACKAGE...]: installs these and what the build needs, where they are missing.
# Where it cannot, it lists them and goes on: the system may have them under other names.
install_packages() {
  local wanted=("${build_packages[@]}" "$@") missing=() package
  [ -n "${GRAUPEL_LLVM_PREFIX:-}" ] || wanted+=("${llvm_packages[@]}")
  for package in "${wanted[@]}"; do
    if [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" != installed ]; then
      missing+=("$package")
    fi
  done
  [ ${#missing[@]} -gt 0 ] || return 0

  if [ -z "${GRAUPEL_NO_INSTALL:-}" ] && command -v apt-get >/dev/null; then
    echo "Installing: ${missing[*]}"
    if apt_get update && apt_get install -y --no-install-recommends "${missing[@]}"; then
      return 0
    fi
  fi
  cat >&2 <<MESSAGE
These Debian 12 packages are missing, and were not installed:
    ${missing[*]}
Install them or your system's equivalents. For an LLVM, MLIR and Flang 22 of your own, set
GRAUPEL_LLVM_PREFIX to the folder that holds their bin, include and lib. Trying what is here.
MESSAGE
}

# configure [CMAKE-OPTION...]: an existing build folder keeps its generator and its compilers.
configure() {
  local options=("$@") llvm=${GRAUPEL_LLVM_PREFIX:-/usr/lib/llvm-22}
  [ -z "${GRAUPEL_LLVM_PREFIX:-}" ] || options+=("-DGRAUPEL_LLVM_PREFIX=$llvm")
  if [ ! -f "$build_folder/CMakeCache.txt" ]; then
    if command -v ninja >/dev/null; then
      options+=(-G Ninja)
    fi
    if [ -z "${CXX:-}" ] && [ -x "$llvm/bin/clang++" ]; then
      options+=("-DCMAKE_C_COMPILER=$llvm/bin/clang" "-DCMAKE_CXX_COMPILER=$llvm/bin/clang++")
      [ ! -x "$llvm/bin/ld.lld" ] || options+=(-DCMAKE_EXE_LINKER_FLAGS=-fuse-ld=lld)
    fi
  fi
  cmake -S . -B "$build_folder" --log-level=WARNING "${options[@]}"
}

# build [TARGET...]
build() {
  cmake --build "$build_folder" --parallel "$jobs" --target "${@:-all}"
}
