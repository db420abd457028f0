//! What `/metrics` tells Prometheus. No label holds anything that a client chose.

use std::fmt::{Display, Write};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use axum::http::StatusCode;

use crate::store::runs::ENDS;

/// The upper bounds of the buckets of a run's length, in seconds.
const BOUNDS: [f64; 7] = [1.0, 5.0, 15.0, 60.0, 300.0, 1800.0, f64::INFINITY];

#[derive(Default)]
pub struct Metrics {
    started: AtomicU64,
    ended: [AtomicU64; ENDS.len()],
    recovered: AtomicU64,
    events: AtomicU64,
    at_most: [AtomicU64; BOUNDS.len()],
    run_millis: AtomicU64,
    subscribers: AtomicU64,
    /// By the first digit of the status, from 2.
    responses: [AtomicU64; 4],
    upkeep_failures: AtomicU64,
}

fn count(counter: &AtomicU64) {
    counter.fetch_add(1, Relaxed);
}

impl Metrics {
    pub fn run_started(&self) {
        count(&self.started);
    }

    pub fn run_ended(&self, status: &str, events: u64, length: Duration) {
        self.ended.iter().zip(ENDS).filter(|(_, end)| *end == status).for_each(|(counter, _)| count(counter));
        let buckets = self.at_most.iter().zip(BOUNDS);
        buckets.filter(|(_, bound)| length.as_secs_f64() <= *bound).for_each(|(counter, _)| count(counter));
        self.events.fetch_add(events, Relaxed);
        self.run_millis.fetch_add(length.as_millis() as u64, Relaxed);
    }

    pub fn run_recovered(&self) {
        count(&self.recovered);
    }

    pub fn subscribed(&self, joins: bool) {
        if joins {
            self.subscribers.fetch_add(1, Relaxed)
        } else {
            self.subscribers.fetch_sub(1, Relaxed)
        };
    }

    pub fn responded(&self, status: StatusCode) {
        self.responses.get(usize::from(status.as_u16() / 100).wrapping_sub(2)).map(count);
    }

    pub fn upkeep_failed(&self) {
        count(&self.upkeep_failures);
    }

    /// In the text format, version 0.0.4.
    pub fn render(&self, active_runs: usize) -> String {
        let mut out = String::new();
        let mut family = |name: &str, kind: &str, help: &str, samples: Vec<(String, f64)>| {
            let _ = writeln!(out, "# HELP loquat_{name} {help}\n# TYPE loquat_{name} {kind}");
            for (suffix, value) in samples {
                let _ = writeln!(out, "loquat_{name}{suffix} {value}");
            }
        };
        let value = |counter: &AtomicU64| counter.load(Relaxed) as f64;
        let one = |counter| vec![(String::new(), value(counter))];
        let by = |start: &str, labels: &[&dyn Display], counters: &[AtomicU64]| -> Vec<_> {
            let samples = labels.iter().zip(counters);
            samples.map(|(label, counter)| (format!("{start}=\"{label}\"}}"), value(counter))).collect()
        };
        let ends = ENDS.each_ref().map(|end| end as &dyn Display);
        let bounds =
            BOUNDS.each_ref().map(|bound| if bound.is_finite() { bound as &dyn Display } else { &"+Inf" });
        let mut lengths = by("_bucket{le", &bounds, &self.at_most);
        lengths.push(("_sum".into(), value(&self.run_millis) / 1000.0));
        lengths.push(("_count".into(), value(&self.at_most[BOUNDS.len() - 1])));
        let responses = by("{status", &[&"2xx", &"3xx", &"4xx", &"5xx"], &self.responses);

        family(
            "runs_active",
            "gauge",
            "Runs that this process drives.",
            vec![(String::new(), active_runs as f64)],
        );
        family("subscribers", "gauge", "Open event streams of threads.", one(&self.subscribers));
        family("runs_started_total", "counter", "Runs that were started.", one(&self.started));
        family("runs_ended_total", "counter", "Runs that have ended.", by("{status", &ends, &self.ended));
        family(
            "runs_recovered_total",
            "counter",
            "Runs ended for a process that is gone.",
            one(&self.recovered),
        );
        family("events_total", "counter", "Events of the runs that have ended.", one(&self.events));
        family("run_duration_seconds", "histogram", "How long runs took.", lengths);
        family("http_responses_total", "counter", "Responses of the API.", responses);
        family(
            "upkeep_failures_total",
            "counter",
            "Background writes that failed.",
            one(&self.upkeep_failures),
        );
        out
    }
}
