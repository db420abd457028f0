//! The connection to one process. All that it says arrives in one queue, in the order of the wire.
//!
//! Messages stay JSON, so that one odd field does not cost a whole update.

use std::io;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use agent_client_protocol::v1::{ConnectionTo, Responder};
use agent_client_protocol::{
    Agent, Client, Error, ErrorCode, Lines, UntypedMessage, is_connection_terminated,
    is_incoming_transport_closed, on_receive_notification, on_receive_request,
};
use futures_util::{SinkExt, StreamExt, future};
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};
use tokio::time::{sleep, timeout};
use tokio_util::codec::{AnyDelimiterCodec, FramedRead, FramedWrite, LinesCodec};
use tokio_util::task::AbortOnDropHandle;

use super::files::Folder;
use super::process::{Process, Tail};
use super::{Fault, Setup};

const MAX_LINE_BYTES: usize = 64 << 20;

/// How long the pipes of a process that has ended are still read, and the other way round.
const LAST_WORDS: Duration = Duration::from_millis(500);

/// Names a request, and later its reply.
pub type Ticket = u64;

pub enum Heard {
    /// The `params` of a `session/update`.
    Update(Value),
    Permission(Value, Responder),
    Reply(Ticket, Result<Value, Error>),
    /// Nothing follows.
    Gone(Fault),
}

/// Dropping it ends the process.
pub struct Link {
    connection: ConnectionTo<Agent>,
    sender: mpsc::UnboundedSender<Heard>,
    heard: mpsc::UnboundedReceiver<Heard>,
    tickets: Ticket,
    /// The latest turn was cancelled.
    is_cancelled: Arc<AtomicBool>,
    pub tail: Tail,
    _task: AbortOnDropHandle<()>,
}

impl Link {
    pub async fn open(setup: &Setup) -> Result<Self, Fault> {
        let failed = |why: &dyn ToString| {
            Fault::new("agent_unreachable", format!("The agent could not be started: {}", why.to_string()))
        };
        let process = Process::start(setup).map_err(|error| failed(&error))?;
        let ((sender, heard), (ready, connected)) = (mpsc::unbounded_channel(), oneshot::channel());
        let (folder, tail, is_cancelled) = (setup.folder.clone(), Tail::default(), Arc::default());
        let task = tokio::spawn(converse(
            process,
            folder,
            Arc::clone(&is_cancelled),
            tail.clone(),
            sender.clone(),
            ready,
        ));
        let _task = AbortOnDropHandle::new(task);
        let connection = connected.await.map_err(|error| failed(&error))?;
        Ok(Self { connection, sender, heard, tickets: 0, is_cancelled, tail, _task })
    }

    /// A request that the end of the process leaves unanswered has [`Heard::Gone`] for its reply.
    pub fn request(&mut self, method: &str, params: Value) -> Ticket {
        self.tickets += 1;
        let (ticket, sender) = (self.tickets, self.sender.clone());
        let request = self.connection.prepare_request(UntypedMessage { method: method.into(), params });
        let _ = request.on_receiving_result(move |reply| {
            let is_cut = |error| is_incoming_transport_closed(error) || is_connection_terminated(error);
            if !reply.as_ref().is_err_and(is_cut) {
                let _ = sender.send(Heard::Reply(ticket, reply));
            }
            future::ready(Ok(()))
        });
        ticket
    }

    pub fn prompt(&mut self, params: Value) -> Ticket {
        self.is_cancelled.store(false, Ordering::SeqCst);
        self.request("session/prompt", params)
    }

    /// From now until the next prompt, no file is written for the agent.
    pub fn cancel(&self, session: Option<&str>) {
        self.is_cancelled.store(true, Ordering::SeqCst);
        let (method, params) = ("session/cancel".into(), json!({ "sessionId": session }));
        let _ = self.connection.send_notification(UntypedMessage { method, params });
    }

    pub async fn next(&mut self) -> Option<Heard> {
        self.heard.recv().await
    }
}

async fn converse(
    mut process: Process,
    folder: Folder,
    is_cancelled: Arc<AtomicBool>,
    tail: Tail,
    heard: mpsc::UnboundedSender<Heard>,
    ready: oneshot::Sender<ConnectionTo<Agent>>,
) {
    let child = &mut process.child;
    let (Some(stdin), Some(stdout), Some(stderr)) =
        (child.stdin.take(), child.stdout.take(), child.stderr.take())
    else {
        return;
    };
    let printing = AbortOnDropHandle::new(tokio::spawn(tail.clone().follow(stderr)));
    let outgoing =
        SinkExt::<String>::sink_map_err(FramedWrite::new(stdin, LinesCodec::new()), io::Error::other);
    let (codec, strays) =
        (AnyDelimiterCodec::new_with_max_length(b"\n".into(), Vec::new(), MAX_LINE_BYTES), tail.clone());
    let incoming = FramedRead::new(stdout, codec).filter_map(move |line| {
        let too_long = |_| io::Error::other("it sent a message of over 64 MiB");
        future::ready(line.map(|line| message(&line, &strays)).map_err(too_long).transpose())
    });
    let (updates, requests) = (heard.clone(), heard.clone());
    let talk = Client
        .v1()
        .on_receive_notification(
            async move |notification: UntypedMessage, _| {
                if notification.method == "session/update" {
                    let _ = updates.send(Heard::Update(notification.params));
                }
                Ok(())
            },
            on_receive_notification!(),
        )
        .on_receive_request(
            async move |request: UntypedMessage, responder: Responder, _| {
                answer(request, responder, &folder, is_cancelled.load(Ordering::SeqCst), &requests).await
            },
            on_receive_request!(),
        )
        .connect_with(Lines::new(outgoing, incoming), async |connection: ConnectionTo<Agent>| {
            let _ = ready.send(connection.clone());
            connection.incoming_closed().await;
            Ok(())
        });
    // What the agent started may hold its pipes open.
    let exit = async {
        let _ = child.wait().await;
        sleep(LAST_WORDS).await;
    };
    let broken = tokio::select! {
        ended = pin!(talk) => ended.err(),
        () = exit => None,
    };
    let sentence = match (timeout(LAST_WORDS, child.wait()).await, broken) {
        (Ok(Ok(status)), _) => format!("The agent has ended ({status})."),
        (_, Some(error)) => format!("The connection to the agent broke: {}.", describe(&error)),
        _ => "The agent closed its output.".into(),
    };
    let _ = timeout(LAST_WORDS, printing).await;
    let _ = heard.send(Heard::Gone(Fault::new(Fault::EXITED, tail.after(&sentence))));
}

/// Files are read and written one at a time, in the order in which that was asked.
async fn answer(
    UntypedMessage { method, params }: UntypedMessage,
    responder: Responder,
    folder: &Folder,
    is_cancelled: bool,
    heard: &mpsc::UnboundedSender<Heard>,
) -> Result<(), Error> {
    let work = match method.as_str() {
        "fs/read_text_file" => Folder::read,
        "fs/write_text_file" if is_cancelled => Folder::refuse,
        "fs/write_text_file" => Folder::write,
        "session/request_permission" => {
            let _ = heard.send(Heard::Permission(params, responder));
            return Ok(());
        }
        _ => return responder.respond_with_error(Error::method_not_found()),
    };
    let folder = folder.clone();
    let done = tokio::task::spawn_blocking(move || work(&folder, &params)).await;
    responder.respond_with_result(done.unwrap_or_else(|_| Err(Error::internal_error())))
}

/// A line as a message. Anything else, such as a banner, counts as the agent's logging.
fn message(line: &[u8], strays: &Tail) -> Option<String> {
    let text = String::from_utf8_lossy(line);
    let text = text.trim_start_matches('\u{feff}').trim();
    if !text.starts_with('{') {
        strays.push(&[line, b"\n"].concat());
        return None;
    }
    // A string that was cut in the middle of a character holds half of a surrogate pair.
    let may_be_cut = text.contains("\\ud") || text.contains("\\uD");
    let mended = may_be_cut.then(|| loquat_wire::json::parse(text).ok()).flatten();
    Some(mended.map_or_else(|| text.into(), |message| message.to_string()))
}

/// Whether the error says that there is no such thing. Few agents use the code for that.
pub fn is_missing(error: &Error) -> bool {
    let words = describe(error).to_lowercase();
    let signs = ["not found", "no such", "not exist", "unknown session", "invalid session"];
    error.code == ErrorCode::RESOURCE_NOT_FOUND
        || signs.iter().any(|sign| words.contains(sign))
        || words.split_once("no ").is_some_and(|(_, rest)| rest.contains(" found"))
}

/// Agents put the cause in `data`, and "Internal error" in the message.
pub fn describe(error: &Error) -> String {
    let data = error.data.as_ref().unwrap_or(&Value::Null);
    let cause = [data, &data["details"], &data["message"], &data["data"]].into_iter().find_map(Value::as_str);
    match cause.filter(|cause| !error.message.contains(cause)) {
        Some(cause) => format!("{}: {cause}", error.message),
        None => error.message.clone(),
    }
}
