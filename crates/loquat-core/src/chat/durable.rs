//! Runs that belong to a server: they begin and end whether or not this chat is looking.

use super::{Chat, Connection, Millis};
use crate::{Event, EventKind, Failure, FailureKind, Key, Phase, Progress, RunStatus};

impl Chat {
    /// The message of the latest turn, until the other side has accepted it.
    pub fn unaccepted(&self) -> Option<Key> {
        self.turn.as_ref().filter(|turn| !turn.accepted).map(|turn| turn.message)
    }

    /// Whether the latest turn failed before the other side had accepted it.
    pub fn was_refused(&self) -> bool {
        self.failure.is_some() && self.unaccepted().is_some()
    }

    /// Follows a run that is under way, from its first event.
    pub fn join(&mut self, now: Millis) {
        self.touch();
        if self.connection.is_none() {
            self.leave_turn();
            self.connection = Some(Connection::new(now));
        }
        self.conversation.open_run();
    }

    /// Says whether the connection to a run is being made anew.
    pub fn set_reconnecting(&mut self, reconnecting: bool) {
        if let Some(Connection {
            progress: progress @ (Progress::Working | Progress::Reconnecting), ..
        }) = &mut self.connection
        {
            *progress = if reconnecting { Progress::Reconnecting } else { Progress::Working };
        }
    }

    /// Takes the events that closed the latest run, of which there may be none.
    pub fn conclude(&mut self, closing: Vec<Event>, now: Millis) {
        let was_running = self.is_running();
        let is_wanted = self.phase() != Phase::Running(Progress::Stopping);
        let own = self.turn.take_if(|turn| was_running && is_wanted && turn.accepted);
        self.touch();
        self.leave_turn();
        for event in closing {
            let is_cut = is_cut_off(&event);
            self.receive(event);
            if is_cut {
                self.failure = Some(Failure::new(FailureKind::CutOff, ""));
            }
        }
        if !was_running || self.conversation.run().status != RunStatus::Finished {
            return;
        }
        // This chat began the run, so its calls are news though they came as a page.
        let calls: Vec<_> = self.hosts_calls().into_iter().map(|call| call.id.clone()).collect();
        let Some(turn) = own.filter(|_| !calls.is_empty()) else { return self.send_next(now) };
        self.conversation.run.calls.extend(calls.into_iter().map(|id| (id, turn.message)));
        self.turn = Some(turn);
        self.act(false, now);
    }

    /// Says why the history could not be loaded. There is no turn to try again.
    pub fn mark_unloaded(&mut self, failure: Failure) {
        self.touch();
        self.failure = Some(failure);
        self.conversation.run.can_retry = Some(false);
    }
}

/// Whether this is how a Loquat server says that a run's stream was cut.
pub fn is_cut_off(event: &Event) -> bool {
    matches!(&event.kind, EventKind::RunError { code: Some(code), .. } if code == "cut_off")
}
