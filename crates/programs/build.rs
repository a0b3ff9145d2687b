//! Checks `catalog/*.toml` and packs it into text and offsets, so that start-up costs nothing.

#![allow(dead_code, reason = "the library uses the rest of the shared modules")]

#[path = "src/class.rs"]
mod class;
#[path = "src/schema/mod.rs"]
mod schema;

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=catalog");
    let mut paths =
        fs::read_dir("catalog")?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "toml"));
    paths.sort();

    let mut packer = schema::Packer::default();
    for path in paths {
        if let Err(error) = packer.add_file(&fs::read_to_string(&path)?) {
            println!("cargo::error={}: {error}", path.display());
        }
    }
    packer.add_ledger(&fs::read_to_string("catalog/verified.txt")?);
    let pack = packer.finish();
    let folder = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(folder.join("text"), &*pack.text)?;
    fs::write(folder.join("index.rs"), format!("{:?}", pack.index))?;
    Ok(())
}
