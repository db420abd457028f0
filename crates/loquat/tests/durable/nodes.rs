//! Two processes on one PostgreSQL.

use std::time::Instant;

use super::*;

fn two_nodes() -> ([Node; 2], tempfile::TempDir) {
    let (agent, database, data) = (counting_agent(), postgres::database(), tempfile::tempdir().unwrap());
    (["a", "b"].map(|name| Node::start(&agent, &data.path().join(name), &["--database", &database])), data)
}

/// Starts an endless run on `driver`, and follows it on `follower` to its first words.
async fn begin(driver: &Node, follower: &Node, question: &str) -> (Stream, Vec<Frame>) {
    driver.ok(START, saying(question)).await;
    let mut stream = follower.follow("t", None).await;
    let frames = stream.until("TEXT_MESSAGE_CONTENT").await;
    assert_eq!(follower.refusal(START, saying("1")).await, "409 run_active");
    (stream, frames)
}

#[tokio::test(flavor = "multi_thread")]
async fn one_follows_stops_and_outlives_the_runs_of_the_other() {
    let ([a, b], _data) = two_nodes();
    let (mut stream, mut frames) = begin(&a, &b, "99999 first").await;
    assert_eq!(b.ok("POST /threads/t/cancel", NULL).await["cancelled"], true);
    frames.extend(stream.rest_of_run().await);
    let stopped = a.page("t").await;
    assert_eq!(
        (fold(&empty_page(), &frames), &stopped["lastRun"]["status"]),
        (shown(&stopped), &json!("stopped"))
    );

    let (mut stream, mut frames) = begin(&a, &b, "99999 second").await;
    drop(a);
    let killed = Instant::now();
    frames.extend(stream.rest_of_run().await);
    assert_eq!(frames.last().unwrap().1["code"], "cut_off");
    let page = b.page("t").await;
    assert_eq!(fold(&stopped, &frames), shown(&page));
    assert!(texts(&page)[3].starts_with("0 "));
    b.ok(START, saying("2")).await;
    println!("usable after {:?}", killed.elapsed());
    assert!(killed.elapsed() < Duration::from_secs(15), "the documented limit is passed");
    assert_eq!(texts(&b.settled("t").await)[5], "0 1 ");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_process_that_has_lost_its_lease_writes_nothing_more() {
    let ([a, b], _data) = two_nodes();
    let (mut far, _) = begin(&a, &b, "99999").await;
    let mut near = a.follow("t", None).await;
    a.signal("STOP");
    assert_eq!(far.rest_of_run().await.pop().unwrap().1["code"], "cut_off");
    b.ok(START, saying("2")).await;
    let page = b.settled("t").await;

    a.signal("CONT");
    let frames = [near.rest_of_run().await, near.rest_of_run().await].concat();
    assert_eq!(fold(&empty_page(), &frames), shown(&page));
    eventually(async || a.log().contains("A run ended").then_some(())).await;
    assert_eq!(a.page("t").await, page);
    a.ok(START, saying("3")).await;
    assert_eq!(b.settled("t").await["lastRun"]["status"], "finished");
}

#[test]
fn a_database_that_cannot_be_used_is_one_line_without_its_password() {
    let (data, database) = (tempfile::tempdir().unwrap(), postgres::database());
    let database = database.replace("test@", "test:marmalade@");
    for (address, cause) in [
        (format!("{database}-missing"), "does not exist"),
        (format!("{database}?sslmode=require"), "TLS"),
        ("marmalade".into(), "postgres://USER"),
    ] {
        let mut command = Command::new(LOQUAT);
        command.args(["serve", "--port", "0", "--database", &address, "--data"]).arg(data.path());
        let complaint = String::from_utf8(command.output().unwrap().stderr).unwrap();
        assert!(complaint.contains(cause) && !complaint.contains("marmalade"), "{complaint}");
        assert_eq!(complaint.lines().count(), 1, "{complaint}");
    }
}
