# shellcheck shell=bash
# Sourced by the other scripts: moves to the project's root and installs whatever tools are missing.
# Tools go into a cache outside the checkout, so that a fresh clone reuses them.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

TOOLS="${XDG_CACHE_HOME:-$HOME/.cache}/jms-sandbox/tools"
TRUNK_VERSION=0.21.14
WASM_TARGET=wasm32-unknown-unknown
export PATH="$TOOLS/bin:$PATH"

step() { printf '\n==> %s\n' "$*" >&2; }
has() { command -v "$1" >/dev/null; }
has_version() { [ "$("$1" --version 2>/dev/null | cut -d' ' -f2)" = "$2" ]; }

fail() {
  printf 'error: %s\n' "$*" >&2
  exit 1
}

rustup_add() {
  has rustup || fail "Rust's $1 $2 is missing. Install it with your package manager, or use rustup."
  step "Installing Rust's $1 $2"
  rustup "$1" add "$2"
}

# install_from_conda PROGRAM PACKAGE: takes seconds, where compiling takes minutes.
install_from_conda() {
  has micromamba || return 1
  rm -rf "$TOOLS/conda/$1"
  micromamba create --quiet --yes --prefix "$TOOLS/conda/$1" --channel conda-forge "$2" || return 1
  mkdir -p "$TOOLS/bin"
  ln -sf "../conda/$1/bin/$1" "$TOOLS/bin/$1"
}

# The tools do little work each run, so compiling them quickly matters more than optimising them.
install_from_source() {
  CARGO_PROFILE_RELEASE_OPT_LEVEL=1 cargo install --force --root "$TOOLS" "$@"
}

can_use_apt() { [ "$(id -u)" = 0 ] && has apt-get; }

install_from_apt() {
  step "Installing $1"
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$1"
}

need_site_tools() {
  has cargo || fail "Rust is missing. Install it from https://rustup.rs"
  [ -d "$(rustc --print target-libdir --target $WASM_TARGET)" ] || rustup_add target $WASM_TARGET

  if ! has_version trunk $TRUNK_VERSION; then
    step "Installing Trunk $TRUNK_VERSION"
    install_from_conda trunk trunk=$TRUNK_VERSION || install_from_source trunk --version $TRUNK_VERSION --locked
  fi

  # The command must be the very version of the library that the page links.
  local bindgen
  bindgen=$(tr -d '\r' <Cargo.lock | awk -F'"' '$0 == "name = \"wasm-bindgen\"" { getline; print $2 }')
  if ! has_version wasm-bindgen "$bindgen"; then
    step "Installing wasm-bindgen $bindgen"
    install_from_source wasm-bindgen-cli --version "$bindgen" --bin wasm-bindgen
  fi

  # Trunk runs offline, so that it uses these tools, and then Cargo cannot download either.
  cargo fetch --locked --quiet
}

need_release_tools() {
  need_site_tools
  local version
  version=$(wasm-opt --version 2>/dev/null | cut -d' ' -f3) || true
  # Older releases mangle the reference types that rustc emits.
  if [ "${version:-0}" -lt 116 ]; then
    step "Installing wasm-opt"
    install_from_conda wasm-opt binaryen=121 || cargo install --force --root "$TOOLS" wasm-opt --version 0.116.1 --locked
  fi
}

need_browser_tools() {
  has npm || fail "Node.js 20 or later is missing. Install it from https://nodejs.org"
  # npm writes this file last, so it is newer than the lock file after a complete install.
  if [ ! node_modules/.package-lock.json -nt package-lock.json ]; then
    step "Installing the npm packages"
    npm ci --no-audit --no-fund
  fi

  if [ -n "${CHROMIUM:-}" ] || has chromium || has chromium-browser || has google-chrome; then
    return
  fi
  if ! can_use_apt; then
    fail "The browser tests need Chromium. Install it (on Debian: sudo apt-get install chromium)," \
      "or set CHROMIUM to the path of Chromium or Chrome."
  fi
  install_from_apt chromium
}

need_test_tools() {
  need_release_tools
  cargo fmt --version >/dev/null 2>&1 || rustup_add component rustfmt
  cargo clippy --version >/dev/null 2>&1 || rustup_add component clippy
  need_browser_tools
  # Its test skips, and says so, where it cannot be installed.
  if [ -z "${FIREFOX:-}" ] && ! has firefox-esr && can_use_apt; then
    install_from_apt firefox-esr || true
  fi
  # So do the tests that run exported scripts and read exported models.
  if can_use_apt; then
    has jython || install_from_apt jython || true
    /usr/bin/python3 -c 'import yaml' 2>/dev/null || install_from_apt python3-yaml || true
  fi
}
