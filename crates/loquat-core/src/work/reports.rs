//! The activities of coding work.

use super::field::{Field, names, record};
use crate::{Activity, Body, Event, EventKind, Message, Role};

/// The content of an activity of one type.
pub trait Report: Field {
    /// Its `activityType`.
    const TYPE: &str;

    /// The content of `activity`, if that is of this type.
    fn of(activity: &Activity) -> Option<Self> {
        if activity.kind == Self::TYPE { Self::read(&activity.content) } else { None }
    }

    /// It as an activity.
    fn activity(&self) -> Activity {
        Activity { kind: Self::TYPE.into(), content: self.write() }
    }

    /// The event that makes it the activity `id`, in place of any that has this id.
    fn event(&self, id: impl Into<String>) -> Event {
        EventKind::ActivitySnapshot { id: id.into(), activity: self.activity(), replace: true }.into()
    }

    /// It as a message.
    fn message(&self, id: impl Into<String>) -> Message {
        let parts = vec![Body::Activity(Box::new(self.activity())).into()];
        Message { parts, ..Message::new(id, Role::Activity) }
    }
}

macro_rules! reports {
    ($($name:ident = $type:literal,)*) => {
        $(impl Report for $name {
            const TYPE: &str = $type;
        })*

        /// The type of each [`Report`].
        pub const TYPES: &[&str] = &[$($type),*];
    };
}

reports! {
    Plan = "loquat.plan",
    Compaction = "loquat.compaction",
    Commit = "loquat.commit",
    Session = "loquat.session",
    Phase = "loquat.phase",
    Notice = "loquat.notice",
}

names! {
    /// How far an entry of a plan, or a phase, is.
    Progress {
        /// Not begun.
        #[default]
        Pending = "pending",
        /// Under way.
        InProgress = "in_progress",
        /// Done.
        Completed = "completed",
        /// Given up.
        Cancelled = "cancelled",
        /// Tried in vain.
        Failed = "failed",
    }
}

names! {
    /// How grave a [`Notice`] is.
    Level {
        /// Good to know.
        #[default]
        Info = "info",
        /// May need attention.
        Warning = "warning",
        /// Something failed.
        Error = "error",
    }
}

record! {
    /// What the agent means to do. Sent again under the same id, it changes in place.
    Plan {
        /// Its steps, in order.
        entries: Vec<PlanEntry> = "entries",
    }
}

record! {
    /// One step of a [`Plan`].
    PlanEntry {
        /// What is to be done.
        text: String = "text",
        /// How far it is.
        status: Progress = "status",
    }
}

record! {
    /// From here on the agent knows what came before only as a summary.
    Compaction {
        /// That summary, as markdown.
        summary: Option<String> = "summary",
        /// The size of the context that it replaced.
        tokens_before: Option<u64> = "tokensBefore",
    }
}

record! {
    /// A commit that the agent made.
    Commit {
        /// Its id, whole or short.
        hash: String = "hash",
        /// The first line of its message.
        subject: String = "subject",
        /// The paths that it changed.
        files: Vec<String> = "files",
    }
}

record! {
    /// Who works where, and at what cost.
    Session {
        /// The agent's name.
        agent: Option<String> = "agent",
        /// Its model.
        model: Option<String> = "model",
        /// Its working folder.
        folder: Option<String> = "folder",
        /// The branch that is checked out there.
        branch: Option<String> = "branch",
        /// Milliseconds since 1970.
        started_at: Option<i64> = "startedAt",
        /// How long it has gone on.
        duration_ms: Option<u64> = "durationMs",
        /// Tokens read.
        input_tokens: Option<u64> = "inputTokens",
        /// Tokens written.
        output_tokens: Option<u64> = "outputTokens",
    }
}

record! {
    /// A named stretch of work, which lasts until the next one or the end of the reply.
    Phase {
        /// What it is called.
        name: String = "name",
        /// With none, it is under way for as long as it is the last of a live run.
        status: Option<Progress> = "status",
    }
}

record! {
    /// A word from the agent's machinery, not from its model.
    Notice {
        /// How grave it is.
        level: Level = "level",
        /// Plain text.
        text: String = "text",
    }
}
