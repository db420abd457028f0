//! The work of `loquat export` and `loquat view` on one log, without the rest of the binary, for timing.

use std::error::Error;
use std::fs::File;
use std::io::{self, BufWriter, Write};

use loquat_transcripts::{Index, Log, Want};
use loquat_wire::ag_ui::message_to_json;

fn main() -> Result<(), Box<dyn Error>> {
    let mut out = BufWriter::with_capacity(256 << 10, io::stdout().lock());
    let mut print = |message| drop(writeln!(out, "{}", message_to_json(&message)));
    match &std::env::args().skip(1).collect::<Vec<_>>()[..] {
        [what, path] if what == "all" => drop(Log::new(File::open(path)?)?.read(&mut print)?),
        [what, path] if what == "newest" => {
            let mut index = Index::open(path.as_ref())?;
            let count = index.count();
            index.read(count.saturating_sub(100)..count, Want::All, &mut |_, message| print(message))?;
        }
        _ => return Err("usage: read all|newest FILE".into()),
    }
    Ok(out.flush()?)
}
