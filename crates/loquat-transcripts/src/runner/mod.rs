//! What a host's own runner knows of a task: its raw evidence, or the events that it made of that.

mod actions;
mod events;
mod evidence;

pub(crate) use events::Events;
pub(crate) use evidence::Evidence;
use loquat_core::work::{Call, Kind};

use crate::json::Json;
use crate::out::{Answer, Out};
use crate::text::{image_part, text_part};
use crate::tools::Described;

/// A call that has ended, of which the log has no id.
fn finished_call(name: &str, described: Described, answer: Answer, out: &mut Out) {
    let id = out.new_id();
    out.described_call(&id, name, Json::default(), || described);
    out.result(&id, |_| answer);
}

/// Only an address can be shown. A path on the runner's disk is named.
fn screenshot(shot: Json, out: &mut Out) {
    let path = shot.any(&["durablePath", "sourcePath", "path"]).string();
    let part = shot
        .get("url")
        .string()
        .map_or_else(|| text_part(path.clone().unwrap_or_default()), |url| image_part(&url));
    let work = Call { paths: path.into_iter().collect(), ..Call::new(Kind::Other) };
    let (ending, answer) =
        (out.job.summary.ending.clone(), Answer { parts: vec![part], ..Answer::default() });
    finished_call("screenshot", Described::new(work, &shot.get("caption").text()), answer, out);
    out.ending(ending);
}
