# shellcheck shell=bash
# Sourced by the other scripts: moves to the project's root and installs whatever tools are missing.
# Tools go into a cache outside the checkout, so that a fresh clone reuses them.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

TOOLS="${XDG_CACHE_HOME:-$HOME/.cache}/jms-sandbox/tools"
TRUNK_VERSION=0.21.14
WASM_TARGET=wasm32-unknown-unknown
# What tells Cargo to build the page and its readers, as each index.html and Trunk.toml tell Trunk. In one run, it
# compiles what they share once, and links the two side by side.
PAGE=(--locked --package jms-sandbox-web --examples --features browser --target "$WASM_TARGET")
export PATH="$TOOLS/bin:$PATH" TRUNK_SKIP_VERSION_CHECK=true
mkdir -p "$TOOLS/bin"

step() { printf '\n==> %s\n' "$*" >&2; }
has() { command -v "$1" >/dev/null; }
has_version() { [ "$("$1" --version 2>/dev/null | cut -d' ' -f2)" = "$2" ]; }

fail() {
  printf 'error: %s\n' "$*" >&2
  exit 1
}

# together COMMAND...: runs each command, side by side. The first to fail ends the script, and the others with it.
together() {
  local command pids=() pid running
  # Each gets a process group, so that its children can be ended too.
  set -m
  for command; do
    "$command" </dev/null &
    pids+=($!)
  done
  set +m
  trap 'for pid in $(jobs -p); do kill -- "-$pid" 2>/dev/null || true; done' EXIT
  # The Bash of macOS has no `wait -n`.
  while [ ${#pids[@]} -gt 0 ]; do
    sleep 0.2
    running=()
    for pid in "${pids[@]}"; do
      if kill -0 "$pid" 2>/dev/null; then running+=("$pid"); else wait "$pid"; fi
    done
    pids=(${running[@]+"${running[@]}"})
  done
}

rustup_add() {
  has rustup || fail "Rust's $1 $2 is missing. Install it with your package manager, or use rustup."
  step "Installing Rust's $1 $2"
  rustup "$1" add "$2"
}

# Ready-built tools are on GitHub and on conda-forge. Compiling one is the last resort.
can_download() { curl --silent --fail --range 0-0 --location --max-time 10 --output /dev/null "$1"; }

# install_from_conda PROGRAM PACKAGE
install_from_conda() {
  has micromamba || return 1
  rm -rf "$TOOLS/conda/$1"
  micromamba create --quiet --yes --prefix "$TOOLS/conda/$1" --channel conda-forge "$2" || return 1
  ln -sf "../conda/$1/bin/$1" "$TOOLS/bin/$1"
}

need_rust() {
  has cargo || fail "Rust is missing. Install it from https://rustup.rs"
  [ -d "$(rustc --print target-libdir --target $WASM_TARGET)" ] || rustup_add target $WASM_TARGET
}

need_trunk() {
  has_version trunk $TRUNK_VERSION && return
  step "Installing Trunk $TRUNK_VERSION"
  local archive
  archive=https://github.com/trunk-rs/trunk/releases/download/v$TRUNK_VERSION/trunk-$(rustc --print host-tuple).tar.gz
  install_from_conda trunk trunk=$TRUNK_VERSION ||
    { can_download "$archive" && curl --fail --location "$archive" | tar -xzC "$TOOLS/bin" && has_version trunk $TRUNK_VERSION; } ||
    cargo install --debug --config profile.dev.debug=false --force --root "$TOOLS" trunk --version $TRUNK_VERSION --locked
}

# The command must be the very version of the library that the page links.
BINDGEN_VERSION=$(tr -d '\r' <Cargo.lock | awk -F'"' '$0 == "name = \"wasm-bindgen\"" { getline; print $2 }')

# Trunk fetches wasm-bindgen and wasm-opt from GitHub if they are not on PATH, and keeps them for when it is offline.
trunk_fetches_tools() {
  local release=https://github.com/wasm-bindgen/wasm-bindgen/releases/download/$BINDGEN_VERSION
  local mark=$TOOLS/trunk-fetches-$BINDGEN_VERSION
  [ -e "$mark" ] || { can_download "$release/wasm-bindgen-$BINDGEN_VERSION-x86_64-unknown-linux-musl.tar.gz" && touch "$mark"; }
}

need_wasm_bindgen() {
  if has_version wasm-bindgen "$BINDGEN_VERSION" || trunk_fetches_tools; then return; fi
  step "Compiling wasm-bindgen $BINDGEN_VERSION"
  local folder=$TOOLS/wasm-bindgen
  mkdir -p "$folder/src"
  cp scripts/wasm-bindgen.rs "$folder/src/main.rs"
  # Unoptimised, it would add ten seconds to every rebuild of the page.
  cat >"$folder/Cargo.toml" <<END
workspace = {}
package = { name = "wasm-bindgen", version = "$BINDGEN_VERSION", edition = "2024" }
dependencies = { wasm-bindgen-cli-support = "=$BINDGEN_VERSION" }
profile.release = { opt-level = 1, lto = "off" }
END
  cargo install --quiet --force --root "$TOOLS" --path "$folder" --target-dir "$folder/target"
  rm -rf "$folder"
}

need_wasm_opt() {
  local version
  version=$(wasm-opt --version 2>/dev/null | cut -d' ' -f3) || true
  # Older releases mangle the reference types that rustc emits.
  if [ "${version:-0}" -ge 116 ] || install_from_conda wasm-opt binaryen=121 || trunk_fetches_tools; then return; fi
  step "Compiling wasm-opt"
  cargo install --force --root "$TOOLS" wasm-opt --version 0.116.1 --locked
}

can_use_apt() { [ "$(id -u)" = 0 ] && has apt-get; }
has_chromium() { [ -n "${CHROMIUM:-}" ] || has chromium-headless-shell || has chromium || has chromium-browser || has google-chrome; }

install_from_apt() {
  step "Installing $*"
  apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$@" >/dev/null
}

need_browser_tools() {
  has npm || fail "Node.js 20 or later is missing. Install it from https://nodejs.org"
  # npm writes this file last, so it is newer than the lock file after a complete install.
  if [ ! node_modules/.package-lock.json -nt package-lock.json ]; then
    step "Installing the npm packages"
    npm ci --no-audit --no-fund
  fi

  if [ -z "${CHROMIUM:-}" ] && ! has chromium-headless-shell && can_use_apt; then
    install_from_apt chromium-headless-shell || true
  fi
  has_chromium || fail "The browser tests need Chromium. Install it (on Debian: sudo apt-get install chromium-headless-shell)," \
    "or set CHROMIUM to the path of Chromium or Chrome."
}

# Where these cannot be installed, their tests show as skipped.
want_other_test_tools() {
  can_use_apt || return 0
  local packages=()
  [ -n "${FIREFOX:-}" ] || has firefox-esr || packages+=(firefox-esr)
  has jython || packages+=(jython)
  /usr/bin/python3 -c 'import yaml' 2>/dev/null || packages+=(python3-yaml)
  [ ${#packages[@]} = 0 ] || install_from_apt "${packages[@]}" || true
}
