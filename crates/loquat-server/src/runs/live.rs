//! The runs that this process drives, and who is waiting for news of which thread.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use futures_util::future::AbortHandle;
use tokio::sync::watch;

use super::log::Log;
use crate::StoreError;
use crate::store::runs::Place;

/// What others see of a run while this process drives it.
pub struct Live {
    pub place: Place,
    stopping: AbortHandle,
    /// Why it was stopped, unless that was by its client hanging up.
    pub reason: OnceLock<Stop>,
    /// Set if it has ended, but could not be stored.
    pub unstored: OnceLock<StoreError>,
    log: Mutex<Log>,
}

#[derive(Clone, Copy)]
pub enum Stop {
    Asked,
    Shutdown,
    /// Another process has ended it, or its thread is deleted.
    Lost,
}

impl Live {
    pub fn new(place: Place, stopping: AbortHandle) -> Self {
        let log = Mutex::new(Log::new(place.first));
        Self { place, stopping, reason: OnceLock::new(), unstored: OnceLock::new(), log }
    }

    pub fn log(&self) -> MutexGuard<'_, Log> {
        self.log.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn stop(&self, reason: Stop) {
        let _ = self.reason.set(reason);
        self.stopping.abort();
    }
}

/// Changes whenever a thread may have more to tell. Its value is the thread's run, if that is here.
pub type Changes = watch::Receiver<Option<Arc<Live>>>;
type Channel = watch::Sender<Option<Arc<Live>>>;

/// By the key of the thread.
#[derive(Default)]
pub struct Hub(Mutex<HashMap<i64, Channel>>);

/// Keeps a run in the [`Hub`] until it is dropped.
pub struct Listing {
    pub live: Arc<Live>,
    channel: Channel,
}

impl Hub {
    fn channels(&self) -> MutexGuard<'_, HashMap<i64, Channel>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn watch(&self, thread: i64) -> Changes {
        self.channels().entry(thread).or_default().subscribe()
    }

    pub fn list(&self, live: Live) -> Listing {
        let (mut channels, live) = (self.channels(), Arc::new(live));
        let channel = channels.entry(live.place.thread).or_default().clone();
        channel.send_replace(Some(Arc::clone(&live)));
        Listing { live, channel }
    }

    /// Wakes those who wait for a thread, or with `None` for any.
    pub fn wake(&self, thread: Option<i64>) {
        let (channels, wake) = (self.channels(), |channel: &Channel| channel.send_modify(|_| ()));
        match thread {
            Some(thread) => channels.get(&thread).into_iter().for_each(wake),
            None => channels.values().for_each(wake),
        }
    }

    pub fn live(&self, place: Place) -> Option<Arc<Live>> {
        self.channels().get(&place.thread)?.borrow().clone().filter(|live| live.place == place)
    }

    pub fn all_live(&self) -> Vec<Arc<Live>> {
        self.channels().values().filter_map(|channel| channel.borrow().clone()).collect()
    }

    pub fn forget_unwatched(&self) {
        self.channels().retain(|_, channel| channel.receiver_count() > 0 || channel.borrow().is_some());
    }
}

impl Listing {
    /// One who subscribes after this check reads the log before waiting.
    pub fn wake(&self) {
        if self.channel.receiver_count() > 0 {
            self.channel.send_modify(|_| ());
        }
    }
}

impl Drop for Listing {
    fn drop(&mut self) {
        // The thread's next run may be listed already.
        self.channel.send_modify(|listed| drop(listed.take_if(|listed| Arc::ptr_eq(listed, &self.live))));
    }
}
