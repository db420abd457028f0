//! The limits on concurrent runs.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::http::StatusCode;

use crate::{Owner, Problem, Settings};

pub struct Slots {
    most: usize,
    most_per_owner: usize,
    counts: Mutex<Counts>,
}

#[derive(Default)]
struct Counts {
    all: usize,
    by_owner: HashMap<Owner, usize>,
}

/// Leave for one run, until it is dropped.
pub struct Slot(Arc<Slots>, Owner);

impl Slots {
    pub fn new(settings: &Settings) -> Self {
        Self {
            most: settings.max_runs,
            most_per_owner: settings.max_runs_per_owner,
            counts: Mutex::default(),
        }
    }

    pub fn take(self: &Arc<Self>, owner: &Owner) -> Result<Slot, Problem> {
        let mut counts = self.counts();
        let own = counts.by_owner.get(owner).copied().unwrap_or(0);
        let detail = if own >= self.most_per_owner && !owner.is_operator() {
            format!("You have reached the limit of {} runs at once.", self.most_per_owner)
        } else if counts.all >= self.most {
            format!("The server has reached its limit of {} runs at once.", self.most)
        } else {
            counts.all += 1;
            counts.by_owner.insert(owner.clone(), own + 1);
            return Ok(Slot(Arc::clone(self), owner.clone()));
        };
        Err(Problem::new(StatusCode::TOO_MANY_REQUESTS, detail).code("too_many_runs").retry_after(2))
    }

    pub fn taken(&self) -> usize {
        self.counts().all
    }

    fn counts(&self) -> MutexGuard<'_, Counts> {
        self.counts.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        let mut counts = self.0.counts();
        counts.all -= 1;
        if let Some((owner, own @ 2..)) = counts.by_owner.remove_entry(&self.1) {
            counts.by_owner.insert(owner, own - 1);
        }
    }
}
