//! Links the release binary statically where that works. The hook starts anew for every tool call, and
//! loading and relocating a dynamic binary of this size takes longer than judging the call.
//!
//! `crt-static` would do the same, but it can't be set for one package, and it breaks procedural macros
//! unless everyone who builds also passes `--target`.

use std::path::Path;
use std::process::Command;
use std::{env, fs, io};

/// The shared libraries that Rust asks for, and the archives that stand in for each.
const STAND_INS: [(&str, &str); 3] = [
    ("libc.so", "-l:libc.a -l:libgcc_eh.a -l:libgcc.a"),
    ("libm.so", "-l:libm.a"),
    ("libgcc_s.so", "-l:libgcc_eh.a -l:libgcc.a"),
];

const TRIAL: &str = "fn main() {
    let root = (std::env::args().count() as f64).powf(0.3);
    assert!(std::thread::spawn(move || panic!(\"{root}\")).join().is_err());
}";

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_default()
}

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs\ncargo::rerun-if-changed=hook-symbols.txt");
    let is_native_glibc =
        variable("TARGET").ends_with("-linux-gnu") && variable("TARGET") == variable("HOST");
    if variable("PROFILE") != "release"
        || !is_native_glibc
        || variable("CARGO_CFG_TARGET_FEATURE").contains("crt-static")
    {
        return Ok(());
    }
    let folder = Path::new(&variable("OUT_DIR")).to_owned();
    for (library, archives) in STAND_INS {
        fs::write(folder.join(library), format!("GROUP({archives})\n"))?;
    }
    let statically = [format!("-L{}", folder.display()), "-static".into(), "-no-pie".into()];
    // Spread over the whole binary, the hook's functions would cost a page fault for every few of them.
    let symbols = Path::new(&variable("CARGO_MANIFEST_DIR")).join("hook-symbols.txt");
    let in_order =
        [format!("-Wl,--symbol-ordering-file={}", symbols.display()), "-Wl,--no-warn-symbol-ordering".into()];
    let mut accepted = Vec::new();
    for arguments in [&statically[..], &in_order] {
        if gives_working_program(&folder, &[&accepted, arguments].concat())? {
            accepted.extend_from_slice(arguments);
        }
    }
    accepted.iter().for_each(|argument| println!("cargo::rustc-link-arg-bins={argument}"));
    Ok(())
}

/// Not every system has the archives, and not every linker takes these arguments and makes a working program.
fn gives_working_program(folder: &Path, link_arguments: &[String]) -> io::Result<bool> {
    fs::write(folder.join("trial.rs"), TRIAL)?;
    let mut compiler = Command::new(variable("RUSTC"));
    compiler
        .current_dir(folder)
        .arg("trial.rs")
        .args(variable("CARGO_ENCODED_RUSTFLAGS").split_terminator('\x1f'));
    compiler.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    compiler.args(link_arguments.iter().map(|argument| format!("-Clink-arg={argument}")));
    let succeeds = |command: &mut Command| command.output().is_ok_and(|output| output.status.success());
    Ok(succeeds(&mut compiler) && succeeds(&mut Command::new(folder.join("trial"))))
}
