//! What `docker run` mounts from this machine, an entry point given as an option, and Compose's files.

use sayso_shell::Arg;

use crate::reading::Reading;
use crate::{Class, Effect, Launch};

pub fn read(reading: &mut Reading) {
    let out = &reading.out;
    let volumes =
        out.values("--volume").filter_map(|volume| volume.prefix().split_once(':')).map(|(source, _)| source);
    let mounts = out.values("--mount").flat_map(|mount| mount.prefix().split(','));
    let mounts = mounts.filter_map(|field| field.strip_prefix("source=").or(field.strip_prefix("src=")));
    let sources: Vec<Arg> = volumes.chain(mounts).map(Arg::from).collect();
    reading.out.effects.extend(sources.into_iter().map(Effect::MaybePath));

    match reading.out.values("--entrypoint").last().filter(|program| program.literal() != Some("")) {
        Some(program) => {
            let argv = [program].into_iter().chain(reading.out.operands.iter().skip(1)).cloned().collect();
            reading.run(Launch { argv, elsewhere: true, ..Launch::default() });
        }
        None => reading.assign_operands(),
    }
}

/// Compose takes a file on GitHub without a scheme.
pub fn compose(reading: &mut Reading) {
    reading.assign_operands();
    if reading.out.values("--file").any(|file| file.prefix().starts_with("github.com/")) {
        reading.raise(Class::Fetches);
    }
}
