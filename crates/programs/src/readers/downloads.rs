//! Downloads that are saved under the last part of their URL.

use sayso_shell::{Arg, Shape};

use crate::reading::Reading;
use crate::{Access, words};

pub fn curl(reading: &mut Reading) {
    reading.assign_operands();
    if let Some(folder) = reading.out.values("--output-dir").last() {
        let paths: Vec<Arg> =
            reading.out.values("--output").map(|path| words::concat(folder, "/", path)).collect();
        paths.into_iter().for_each(|path| reading.touch(path, Access::Write, false));
    }
    if reading.out.has("--remote-name") || reading.out.has("--remote-name-all") {
        save(reading, "--output-dir");
    }
}

pub fn wget(reading: &mut Reading) {
    if !reading.out.has("--output-document") && !reading.out.has("--spider") {
        save(reading, "--directory-prefix");
    }
}

fn save(reading: &mut Reading, folder_option: &str) {
    let out = &reading.out;
    let folder = out.values(folder_option).last().cloned().unwrap_or_else(|| ".".into());
    let paths = out.operands.iter().chain(out.values("--url")).map(|url| {
        let path = words::suffix(url).split(['?', '#']).next().unwrap_or_default();
        let name = match path.split_once("://").map_or(path, |(_, rest)| rest).rsplit_once('/') {
            Some((_, name)) if !name.is_empty() => name.into(),
            _ if url.literal().is_some() => "index.html".into(),
            _ => words::concat(&Arg::unknown(Shape::Text, false), "", &path.into()),
        };
        words::concat(&folder, "/", &name)
    });
    for path in paths.collect::<Vec<_>>() {
        reading.touch(path, Access::Write, false);
    }
}
