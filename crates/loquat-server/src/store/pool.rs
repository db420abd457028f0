//! Threads that each hold a connection and run jobs in transactions.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, PoisonError, mpsc};

use tokio::sync::oneshot;

use super::{Fault, Result, Sql, StoreError};

/// Is told whether its job's transaction was committed, and answers the caller.
type Reply = Box<dyn FnOnce(Result<(), StoreError>)>;

/// Runs on a connection, or learns why it cannot. It gives its fault, if it must be undone.
type Job = Box<dyn FnOnce(Result<&mut dyn Sql, StoreError>) -> (Option<Fault>, Reply) + Send>;

#[derive(Clone, Copy)]
pub enum Work {
    Reads,
    /// Up to this many waiting jobs share a transaction, and so one wait for the disk.
    Writes {
        together: usize,
    },
}

/// Its threads end when it is dropped.
pub struct Pool(mpsc::Sender<Job>);

impl Pool {
    pub fn new(connections: Vec<impl Sql + Send + 'static>, work: Work) -> Result<Self, StoreError> {
        let (sender, receiver) = mpsc::channel::<Job>();
        let receiver = Arc::new(Mutex::new(receiver));
        let (writes, together) = match work {
            Work::Reads => (false, 1),
            Work::Writes { together } => (true, together),
        };
        for mut connection in connections {
            let receiver = Arc::clone(&receiver);
            let take = move || {
                let receiver = receiver.lock().unwrap_or_else(PoisonError::into_inner);
                let first = receiver.recv().ok()?;
                Some([first].into_iter().chain(receiver.try_iter()).take(together).collect())
            };
            std::thread::Builder::new().name("loquat-store".into()).spawn(move || {
                while let Some(jobs) = take() {
                    transact(&mut connection, writes, jobs);
                }
            })?;
        }
        Ok(Self(sender))
    }

    pub async fn run<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut dyn Sql) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (sender, answer) = oneshot::channel();
        let _ = self.0.send(Box::new(move |sql| {
            let result = sql.map_err(Fault::from).and_then(|sql| {
                let panicked = |_| Err(StoreError::failed("a job panicked").into());
                catch_unwind(AssertUnwindSafe(|| job(sql))).unwrap_or_else(panicked)
            });
            let fault = result.as_ref().err().cloned();
            let reply = move |commit: Result<(), StoreError>| {
                let _ = sender.send(result.and_then(|value| Ok(commit.map(|()| value)?)));
            };
            (fault, Box::new(reply))
        }));
        answer.await.map_err(|_| StoreError::failed("its threads have stopped"))?
    }
}

fn transact(sql: &mut dyn Sql, writes: bool, jobs: Vec<Job>) {
    let is_shared = jobs.len() > 1;
    let mut state = sql.begin(writes);
    let mut replies = Vec::with_capacity(jobs.len());
    for job in jobs {
        if is_shared {
            state = state.and_then(|()| sql.query("SAVEPOINT job", &[]).map(drop));
        }
        let (fault, reply) = job(state.clone().map(|()| &mut *sql as &mut dyn Sql));
        replies.push(reply);
        state = state.and_then(|()| match fault {
            None if is_shared => sql.query("RELEASE job", &[]).map(drop),
            None => Ok(()),
            Some(_) if is_shared && sql.script("ROLLBACK TO job; RELEASE job").is_ok() => Ok(()),
            // It was alone, or the database has given up the whole transaction.
            Some(Fault::Store(error)) => Err(error),
            Some(Fault::Refused(_)) => Err(StoreError::failed("the transaction was rolled back")),
        });
    }
    state = state.and_then(|()| sql.script("COMMIT"));
    if state.is_err() {
        let _ = sql.script("ROLLBACK");
    }
    for reply in replies {
        reply(state.clone());
    }
}
