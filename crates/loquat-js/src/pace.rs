//! How often a streaming answer is passed on.

use loquat_core::Millis;

/// The usual time between two updates.
pub const FLUSH_INTERVAL: Millis = 50;
/// How many updates in a row go at once after a pause, so that the first words never wait.
const FREE_UPDATES: Millis = 3;

/// Lets a few updates through at once, and then one for each interval.
#[derive(Clone, Copy, Default)]
pub struct Pace {
    due: Millis,
}

impl Pace {
    /// How long the next update must wait.
    pub fn wait(self, now: Millis) -> Millis {
        self.due.saturating_sub(now)
    }

    /// The pace after an update.
    #[must_use]
    pub fn spend(self, now: Millis) -> Self {
        let earned = now.saturating_sub((FREE_UPDATES - 1) * FLUSH_INTERVAL);
        Self { due: (self.due.max(earned) + FLUSH_INTERVAL).min(now + FLUSH_INTERVAL) }
    }
}
