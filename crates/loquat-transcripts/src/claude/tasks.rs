//! The plan that `TaskCreate` and `TaskUpdate` keep, one change at a time.

use std::sync::Arc;

use loquat_core::work::{Plan, PlanEntry, Progress};

use crate::json::Json;
use crate::out::Out;
use crate::text::headline;
use crate::tools::progress;

/// Each change gives the whole plan anew, so past this many the oldest task is left out.
const MAX_TASKS: usize = 100;

#[derive(Clone, Default)]
pub(super) struct Tasks(Arc<Vec<(String, PlanEntry)>>);

impl Tasks {
    /// Only the result has the id: as `task`, or in `text` such as `Task #1 created successfully: Subject`.
    pub fn create(&mut self, task: Json, text: &str, out: &mut Out) {
        let said = text.strip_prefix("Task #").and_then(|rest| rest.split_once(" created successfully: "));
        let given = (task.get("id").shown(), task.get("subject").text());
        let Some((id, subject)) = task.has("id").then_some((&*given.0, &*given.1)).or(said) else { return };
        let tasks = Arc::make_mut(&mut self.0);
        if tasks.iter().all(|(_, task)| task.status == Progress::Completed) {
            tasks.clear();
        } else if tasks.len() == MAX_TASKS {
            tasks.remove(0);
        }
        tasks.push((id.into(), PlanEntry { text: headline(subject, 300), status: Progress::Pending }));
        self.report(out);
    }

    pub fn update(&mut self, change: Json, out: &mut Out) {
        let Some(at) = self.0.iter().position(|(id, _)| *id == change.get("taskId").shown()) else { return };
        let tasks = Arc::make_mut(&mut self.0);
        if let Some(subject) = change.get("subject").string() {
            tasks[at].1.text = headline(&subject, 300);
        }
        match change.get("status").word() {
            "" => {}
            "deleted" => drop(tasks.remove(at)),
            status => tasks[at].1.status = progress(status),
        }
        self.report(out);
    }

    fn report(&self, out: &mut Out) {
        out.report(|| Plan { entries: self.0.iter().map(|(_, task)| task.clone()).collect() });
    }
}
