#!/usr/bin/env bash
# Lints and tests the crate, and checks that policy.wasm is what its source builds. With --write, replaces policy.wasm.
# With --if-changed, does so only if a file here differs from when it last passed, which passed.sha256 records.
set -euo pipefail
cd "$(dirname "$0")"

fingerprint() { find . -type f ! -name passed.sha256 | LC_ALL=C sort | xargs sha256sum | sha256sum | cut -d ' ' -f 1; }
if [ "${1:-}" = --if-changed ] && [ "$(fingerprint)" = "$(cat passed.sha256)" ]; then
  echo "The crate is as it was when it last passed."
  exit
fi

version=1.94.0
cache="${XDG_CACHE_HOME:-$HOME/.cache}/covenant"
rust="$cache/rust-$version"
if [ ! -d "$rust/lib/rustlib/wasm32-unknown-unknown" ]; then
  micromamba create --quiet --yes --prefix "$rust" --override-channels --channel conda-forge \
    "rust=$version" "rust-std-wasm32-unknown-unknown=$version"
fi
# Stwo's prover uses nightly features.
export PATH="$rust/bin:$PATH" RUSTC_BOOTSTRAP=1 CARGO_TARGET_DIR="$cache/target"

cargo fetch --quiet --locked

build_wasm() {
  # Panic messages hold source paths, which must not depend on where the checkout or the registry is.
  local flags=("-Ctarget-feature=+simd128" "--remap-path-prefix=$PWD=.") registry
  for registry in "${CARGO_HOME:-$HOME/.cargo}"/registry/src/*; do flags+=("--remap-path-prefix=$registry=crates"); done
  CARGO_ENCODED_RUSTFLAGS="$(IFS=$'\x1f' && echo "${flags[*]}")" \
    cargo build --quiet --locked --release --target wasm32-unknown-unknown
}
built="$CARGO_TARGET_DIR/wasm32-unknown-unknown/release/covenant_prover.wasm"

if [ "${1:-}" = --write ]; then
  build_wasm
  install -m 644 "$built" policy.wasm
  exit
fi

cargo fmt --check
# The link is the slow part of the wasm build and uses one core, so the rest runs beside it.
build_wasm &
building=$!
status=0
cargo test --quiet --locked && cargo clippy --quiet --locked --all-targets -- --deny warnings || status=$?
wait "$building"
[ "$status" = 0 ] || exit "$status"

if ! cmp --silent "$built" policy.wasm; then
  echo "prover/policy.wasm is not what its source builds. Run prover/check.sh --write and commit the result." >&2
  exit 1
fi
fingerprint >passed.sha256
echo "prover/policy.wasm matches its source: $(sha256sum <policy.wasm | cut -d ' ' -f 1)"
