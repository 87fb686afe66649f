# shellcheck shell=bash
# What the scripts share. Sourcing it moves to the top of the project.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
root=$PWD
cores=$(getconf _NPROCESSORS_ONLN)

say() { printf '==> %s\n' "$*" >&2; }
die() { printf '%s: %s\n' "$0" "$*" >&2; exit 1; }

# Installs the missing Debian packages of each GROUP in scripts/packages.txt.
install_packages() {
  local group package wanted=() missing=() sudo=()
  for group; do
    read -ra wanted <<<"$(sed -n "s/^$group://p" scripts/packages.txt | tr '\n' ' ')"
    if ! command -v apt-get >/dev/null; then
      say "This is not Debian or Ubuntu, so make sure that you have the likes of: ${wanted[*]}"
      continue
    fi
    for package in "${wanted[@]}"; do
      dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
    done
  done
  ((${#missing[@]})) || return 0

  if ((EUID != 0)); then
    command -v sudo >/dev/null || die "there is no sudo here; as root, run: apt-get install ${missing[*]}"
    sudo=(sudo)
  fi
  say "Installing ${missing[*]}"
  local apt=("${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
  "${apt[@]}" update || say "Some package lists could not be updated"
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >/dev/null
}

# Puts each PROGRAM on PATH.
use_tools() {
  scripts/get-tools .tools "$@"
  export PATH=$root/.tools/bin:$PATH HELM=$root/.tools/bin/helm HELM3=$root/.tools/bin/helm3
}

# Prints the sources' folder as seen from a build folder. Autotools cannot build beside sources that were configured
# in place, so those are copied first.
source_folder() {
  [[ -x configure ]] || autoreconf -i 2>&1 | { grep -v ': installing' >&2 || true; }
  if [[ -f config.status ]]; then
    make -s distdir distdir="$1/source" >&2
    echo source
  else
    echo ..
  fi
}

# configure_in FOLDER [OPTION...] does nothing the second time. Under CI, warnings are errors.
configure_in() {
  local folder=$1 source
  shift
  mkdir -p "$folder"
  source=$(source_folder "$folder")
  [[ -f $folder/Makefile ]] || (cd "$folder" && "$source/configure" --quiet ${CI:+--enable-werror} "$@")
}

# make_in FOLDER [TARGET...] yields to any test that is running, since tests have deadlines.
make_in() { nice -n 10 make --no-print-directory -s V=1 -j "$cores" -C "$@"; }

# Runs a command with `set -e` in force, which testing it with || would switch off, and sets `status`.
attempt() {
  set +e
  (set -e; "$@")
  status=$?
  set -e
}

# stage NAME COMMAND... runs the command, and says how it went and how long it took. A failure does not stop later
# stages: `conclude` reports it.
failures=()
stage() {
  local name=$1 started=$SECONDS verdict=ok
  shift
  say "$name"
  attempt "$@"
  ((status == 0)) || verdict=FAILED failures+=("$name")
  say "$name: $verdict after $((SECONDS - started)) s"
}

# meanwhile NAME COMMAND... is a stage in the background. Its output appears in one piece when it ends.
background_jobs=()
meanwhile() {
  (
    trap - INT
    log=$(mktemp)
    trap 'cat "$log"; rm "$log"' EXIT
    stage "$@" >"$log" 2>&1
    exit "$status"
  ) &
  background_jobs+=("$!:$1")
}

await_background() {
  local job
  for job in "${background_jobs[@]}"; do
    wait "${job%%:*}" || failures+=("${job#*:}")
  done
  background_jobs=()
}

conclude() {
  await_background
  ((${#failures[@]} == 0)) || die "failed after $SECONDS s:$(printf ' [%s]' "${failures[@]}")"
  say "$0: all passed in $SECONDS s"
}

# Debian's Python has the packages of scripts/packages.txt; the first one on PATH may not.
python=python3
[[ ! -f /etc/debian_version ]] || python=/usr/bin/python3
export PYTHONDONTWRITEBYTECODE=1
pytest() { "$python" -m pytest -q "$@"; }
