# Shared by scripts/run, scripts/test, scripts/bench and .ci/run. Everything here writes to standard error.
# shellcheck shell=bash

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$root/build

# GCC 16 and CMake 4.4 must be on PATH; Debian's are older.
build_packages=(
  ninja-build pkg-config
  libsimgrid-dev libopenmpi-dev openmpi-bin libscalapack-openmpi-dev libopenblas0-serial
  libboost-dev libcli11-dev libfmt-dev libmimalloc-dev libyaml-cpp-dev nlohmann-json3-dev
  libcsv-dev libeigen3-dev libhwloc-dev libpapi-dev libjs-chart.js
  libcctz-dev liblemon-dev libsimdjson-dev tzdata
)
# shellcheck disable=SC2034
test_packages=(
  libboost-test-dev bsdutils procps util-linux chromium fonts-dejavu-core
  slurmctld slurmd slurm-client iproute2 hostname gawk gfortran hpcc scalapack-mpi-test
)

# install_packages PACKAGE...: installs those that are missing, and says which.
install_packages() {
  if ! command -v dpkg-query >/dev/null; then
    [[ -e $build/build.ninja ]] || echo "This is not Debian; the build needs the equivalents of: $*" >&2
    return
  fi
  local installed package missing=() sudo=()
  installed=$(dpkg-query -W -f '${db:Status-Status} ${Package}\n' "$@" 2>/dev/null || true)
  for package in "$@"; do
    [[ $'\n'$installed$'\n' == *$'\n'"installed $package"$'\n'* ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  echo "Installing missing Debian packages: ${missing[*]}" >&2
  if ((EUID != 0)); then
    command -v sudo >/dev/null || {
      echo "That needs root, and there is no sudo. As root, run: apt-get install ${missing[*]}" >&2
      exit 1
    }
    sudo=(sudo)
  fi
  # One broken third-party source must not stop the install, which says for itself if a list is missing.
  "${sudo[@]}" apt-get update -qq >&2 || true
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2 </dev/null
}

# configure [-DOPTION=VALUE...]: runs CMake unless the build folder already has these settings.
configure() {
  local option stale=false log
  [[ -e $build/build.ninja ]] || stale=true
  for option in "$@"; do
    option=${option#-D}
    grep -qsx "${option%%=*}:[A-Z]*=${option#*=}" "$build/CMakeCache.txt" || stale=true
  done
  $stale || return 0
  log=$(cmake -S "$root" -B "$build" -G Ninja "$@" 2>&1) || {
    echo "$log" >&2
    exit 1
  }
}

# build_targets TARGET...: silent if they are up to date. The lock lets several scripts start at once.
build_targets() {
  (
    flock 9
    [[ $(ninja -C "$build" -n "$@" 2>&1) == *"no work to do"* ]] || ninja -C "$build" -j "$(nproc)" "$@" >&2
  ) 9>"$build/.lock"
}
