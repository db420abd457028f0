//! The limit on how often one caller may ask.

use std::net::{IpAddr, Ipv6Addr};
use std::num::NonZeroU32;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use governor::clock::Clock;
use governor::{DefaultKeyedRateLimiter, Quota};

use crate::{Owner, Problem};

/// Callers who have gone quiet are forgotten once in this many requests.
const SWEEP_EVERY: u32 = 1 << 14;

/// A number of requests a minute for each caller, all of which may come at once. Clones share the count.
#[derive(Clone, Debug)]
pub struct Rate {
    per_minute: NonZeroU32,
    callers: Arc<DefaultKeyedRateLimiter<Caller>>,
    requests: Arc<AtomicU32>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Caller {
    Named(Owner),
    /// Guests are counted by address, since a new identity is free.
    At(Option<IpAddr>),
}

impl Caller {
    pub(crate) fn at(address: Option<IpAddr>) -> Self {
        Self::At(address.map(|address| match address.to_canonical() {
            // One subscriber has a whole /64.
            IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
            address => address,
        }))
    }
}

impl Rate {
    /// `None`, which is no limit, for 0.
    pub fn per_minute(requests: u32) -> Option<Self> {
        let per_minute = NonZeroU32::new(requests)?;
        let callers = Arc::new(DefaultKeyedRateLimiter::keyed(Quota::per_minute(per_minute)));
        Some(Self { per_minute, callers, requests: Arc::default() })
    }

    /// Counts a request, and returns the answer to one too many.
    pub(crate) fn refusal(&self, caller: &Caller) -> Option<Response> {
        if self.requests.fetch_add(1, Ordering::Relaxed).is_multiple_of(SWEEP_EVERY) {
            self.callers.retain_recent();
        }
        let wait = self.callers.check_key(caller).err()?.wait_time_from(self.callers.clock().now());
        let detail = format!("This is more than the limit of {} requests a minute.", self.per_minute);
        Some(
            Problem::new(StatusCode::TOO_MANY_REQUESTS, detail)
                .retry_after(wait.as_secs() + 1)
                .into_response(),
        )
    }
}
