# shellcheck shell=bash disable=SC2034 # the variables are for the scripts that source this
# What the scripts for the static files share.
. "$(dirname "${BASH_SOURCE[0]}")/../common.sh"

linked_packages=(libcrypt-dev libdeflate-dev libjson-c-dev libnghttp2-dev libpcre2-dev libssl-dev libyaml-dev zlib1g-dev)

# Sets the variables for amd64 or arm64, and installs the tools for it. `emulator` runs its programs here.
choose_architecture() {
  architecture=$1
  case $architecture in
    amd64) triplet=x86_64-linux-gnu ;;
    arm64) triplet=aarch64-linux-gnu ;;
    *) die "there is no static file for $architecture: choose amd64 or arm64" ;;
  esac
  work=$root/build-static/$architecture
  sysroot=$work/root
  objects=$root/build-static-$architecture
  program=$root/build-package/hookrun-linux-$architecture
  emulator=()
  install_packages build static
  if [[ $architecture != "$(dpkg --print-architecture)" ]]; then
    install_packages "cross-$architecture"
    emulator=("qemu-${triplet%%-*}" -L "/usr/$triplet")
  fi
}
