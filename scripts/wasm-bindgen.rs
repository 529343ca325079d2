//! As much of the command `wasm-bindgen` as Trunk uses, for where the real one cannot be downloaded. That one also holds
//! a test runner with an HTTP server and TLS, which take minutes to compile. `tools.sh` builds this at the version of
//! the library that it wraps.

use std::error::Error;

fn main() -> Result<(), Box<dyn Error>> {
    let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
    let mut out_dir = None;
    for argument in std::env::args().skip(1) {
        match argument.split_once('=').unwrap_or((&argument, "")) {
            ("--version", "") => {
                println!("wasm-bindgen {}", env!("CARGO_PKG_VERSION"));
                return Ok(());
            }
            ("--target", "web") => _ = bindgen.web(true)?.omit_default_module_path(false),
            ("--out-dir", folder) => out_dir = Some(folder.to_owned()),
            ("--out-name", name) => _ = bindgen.out_name(name),
            ("--no-typescript", "") => _ = bindgen.typescript(false),
            ("--keep-debug", "") => _ = bindgen.keep_debug(true),
            ("--no-demangle", "") => _ = bindgen.demangle(false),
            _ if argument.starts_with('-') => return Err(format!("{argument} needs the real wasm-bindgen-cli").into()),
            _ => _ = bindgen.input_path(&argument),
        }
    }
    Ok(bindgen.generate(out_dir.ok_or("--out-dir is missing")?)?)
}
