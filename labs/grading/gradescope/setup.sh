#!/usr/bin/env bash
# Gradescope runs this once, as root, to make the autograder's image.
set -euo pipefail
cd "$(dirname "$0")"
export PATH=$PATH:/usr/local/cuda/bin DEBIAN_FRONTEND=noninteractive

apt-get update -qq
apt-get install -y -qq --no-install-recommends g++ make python3 bubblewrap
if ! command -v nvcc >/dev/null; then
  echo 'This autograder needs a base image with the CUDA Toolkit, and a host with a GPU.' >&2
  exit 1
fi

# There may be no GPU yet, so this builds for any.
make -C cudalabs -j"$(nproc)" kit LAB="$(cat lab)" KIT="$PWD/kit"
