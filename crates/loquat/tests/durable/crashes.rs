use std::collections::BTreeMap;

use super::*;

const CLIENTS: usize = 4;
const ROUNDS_A_THREAD: usize = 5;

/// A linear congruential generator, so that a seed gives the same rounds everywhere.
struct Dice(u64);

impl Dice {
    fn below(&mut self, bound: u64) -> u64 {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) % bound
    }
}

/// What the client of one thread has been told.
#[derive(Default)]
struct Told {
    /// Each acknowledged question, and whether its run was announced as finished.
    questions: Vec<(String, bool)>,
    frames: Vec<Frame>,
}

impl Told {
    /// Asks and reads until the server is gone.
    async fn converse(&mut self, api: &Api, thread: &str, mut dice: Dice) -> Option<Infallible> {
        loop {
            // Mostly short, so that kills fall on starts and ends; some outlast a write of the log.
            let count = if dice.below(8) == 0 { 90 } else { 1 + dice.below(3) };
            let question = format!("{count} {}", dice.below(u32::MAX.into()));
            let start =
                api.request(&format!("POST /threads/{thread}/runs")).body(saying(&question).to_string());
            assert_eq!(start.send().await.ok()?.status(), 202, "{thread} is stuck");
            self.questions.push((question, false));
            let mut stream = Stream::new(api.request(&self.resuming(thread, true)).send().await.ok()?);
            loop {
                self.frames.push(stream.next().await?);
                if self.frames.last()?.1["type"] == "RUN_FINISHED" {
                    break self.questions.last_mut()?.1 = true;
                }
            }
        }
    }

    fn resuming(&self, thread: &str, live: bool) -> String {
        let after = self.frames.last().map_or(0, |frame| frame.0);
        format!("GET /threads/{thread}/events?live={live}&after={after}")
    }

    /// Checks it against a restarted server, and gives whether a run had been cut off.
    async fn check(&mut self, api: &Api, thread: &str) -> bool {
        let resumed = api.request(&self.resuming(thread, false)).send().await.unwrap();
        if resumed.status() == 404 && self.questions.is_empty() {
            return false;
        }
        let seen = self.frames.len();
        if resumed.status() != 204 {
            let mut stream = Stream::new(resumed);
            while let Some(frame) = stream.next().await {
                self.frames.push(frame);
            }
        }
        let page = api.page(thread).await;
        assert_eq!([&page["running"], &page["before"]], [&json!(false), &NULL], "{thread}");
        assert_eq!(fold(&empty_page(), &self.frames), shown(&page), "{thread}");
        let stored = texts(&page);
        for (question, has_finished) in &self.questions {
            let at = stored
                .iter()
                .position(|text| text == question)
                .unwrap_or_else(|| panic!("{question} is lost"));
            let answer = stored.get(at + 1).filter(|_| page["messages"][at + 1]["role"] == "assistant");
            let is_whole = answer == Some(&counted(question));
            assert!(is_whole || !has_finished, "the answer to {question} is {answer:?}");
            assert!(answer.is_none_or(|answer| counted(question).starts_with(answer)), "{answer:?}");
            assert!(
                is_whole || page["details"][at + usize::from(answer.is_some())]["ending"] == "incomplete"
            );
        }
        self.frames[seen..].iter().any(|(_, event)| event["code"] == "cut_off")
    }
}

async fn kill_rounds(rounds: usize, seed: u64) {
    let (agent, data, mut dice) = (counting_agent(), tempfile::tempdir().unwrap(), Dice(seed));
    let (mut threads, mut cut_off) = (BTreeMap::<String, Told>::new(), 0);
    let mut node = Node::start(&agent, data.path(), &[]);
    for round in 0..rounds {
        let names: Vec<_> =
            (0..CLIENTS).map(|client| format!("t{}-{client}", round / ROUNDS_A_THREAD)).collect();
        let clients = names.into_iter().map(|thread| {
            let (mut told, api) = (threads.remove(&thread).unwrap_or_default(), node.api.clone());
            let dice = Dice(dice.below(u32::MAX.into()));
            tokio::spawn(async move {
                told.converse(&api, &thread, dice).await;
                (thread, told)
            })
        });
        let clients: Vec<_> = clients.collect();
        sleep(Duration::from_millis(dice.below(1200))).await;
        drop(node);
        for client in clients {
            threads.extend([client.await.unwrap()]);
        }
        node = Node::start(&agent, data.path(), &[]);
        for (thread, told) in &mut threads {
            cut_off += usize::from(told.check(&node, thread).await);
        }
    }
    let finished = threads.values().flat_map(|told| &told.questions).filter(|question| question.1).count();
    println!("{rounds} kills cut off {cut_off} runs, and {finished} finished");
    assert!(cut_off > 0 && finished > 0, "the rounds tested nothing");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_few_kills_lose_nothing_that_was_acknowledged() {
    kill_rounds(5, 1).await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "slow; cargo xtask test --full runs it"]
async fn fifty_kills_lose_nothing_that_was_acknowledged() {
    kill_rounds(50, 2).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn sigterm_lets_a_run_finish_and_the_log_holds_no_text() {
    let (agent, data) = (counting_agent(), tempfile::tempdir().unwrap());
    let mut node = Node::start(&agent, data.path(), &[]);
    node.ok(START, saying("80 marmalade")).await;
    let mut stream = node.follow("t", None).await;
    node.signal("TERM");
    assert_eq!(stream.rest_of_run().await.pop().unwrap().1["type"], "RUN_FINISHED");
    assert_eq!(stream.next().await, None);
    assert!(node.child.wait().unwrap().success());
    let log = node.log();
    assert!(
        log.contains(r#"status="finished""#) && !log.contains("marmalade") && !log.contains("0 1 2"),
        "{log}"
    );

    let mut node = Node::start(&agent, data.path(), &[]);
    assert_eq!(texts(&node.page("t").await)[1], counted("80"));
    // A second signal does not wait.
    node.ok(START, saying("99999")).await;
    let mut stream = node.follow("t", None).await;
    node.signal("TERM");
    eventually(async || (node.call("GET /healthz", NULL).await.0 == 503).then_some(())).await;
    node.signal("TERM");
    assert_eq!(stream.rest_of_run().await.pop().unwrap().1["code"], "cut_off");
    assert!(node.child.wait().unwrap().success());
}
