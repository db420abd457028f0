//! A coding agent's run, with all that Loquat draws of such work.

use loquat_core::work::{
    Call, Commit, Compaction, Diff, Kind, Level, Notice, Outcome, Phase, Plan, PlanEntry, Progress, Report,
    Session,
};
use loquat_core::{Body, Event, EventKind, Media, MediaKind, Source};
use serde_json::json;

use super::script::Script;
use crate::new_id;

const PLAN: [&str; 4] = [
    "Reproduce the wrong total",
    "Round once, on the total",
    "Cover it with a test",
    "Check the basket page",
];

const BEFORE: &str = "\
use crate::{Cents, Item};

/// What the basket costs after a discount.
pub fn total(items: &[Item], percent_off: u64) -> Cents {
    let discounted = |cents: u64| cents * (100 - percent_off) / 100;
    let sum = items.iter().map(|item| discounted(item.cents) * item.count).sum();
    Cents(sum)
}
";

const AFTER: &str = "\
use crate::{Cents, Item};

/// What the basket costs after a discount.
pub fn total(items: &[Item], percent_off: u64) -> Cents {
    let discounted = |cents: u64| (cents * (100 - percent_off) + 50) / 100;
    let sum = items.iter().map(|item| item.cents * item.count).sum();
    Cents(discounted(sum))
}
";

const TEST: &str = "\
@@ -41,2 +41,8 @@ fn an_empty_basket_is_free() {
     assert_eq!(total(&[], 10), Cents(0));
 }
+
+#[test]
+fn a_discount_is_rounded_once() {
+    let loquats = Item { cents: 35, count: 12 };
+    assert_eq!(total(&[loquats], 10), Cents(378));
+}
";

const FAILURE: &str = "
---- \x1b[1mcheckout::a_dozen_loquats\x1b[0m stdout ----
assertion `left == right` failed
  left: \x1b[31mCents(372)\x1b[0m
 right: \x1b[32mCents(378)\x1b[0m

test result: \x1b[1;31mFAILED\x1b[0m. 23 passed; 1 failed; finished in 0.04s";

pub fn mend(script: &mut Script) {
    let (session_id, plan_id) = (new_id(), new_id());
    let mut session = Session {
        agent: Some("Demo agent".into()),
        model: Some("scripted-1".into()),
        folder: Some("~/orchard-shop".into()),
        branch: Some("fix/discount".into()),
        ..Session::default()
    };
    let advance = |script: &mut Script, done: usize| {
        let status = |at: usize| {
            [Progress::Completed, Progress::InProgress, Progress::Pending][(at.cmp(&done) as i8 + 1) as usize]
        };
        let entries =
            PLAN.iter().enumerate().map(|(at, text)| PlanEntry { text: (*text).into(), status: status(at) });
        script.events.push(Plan { entries: entries.collect() }.event(&plan_id));
    };
    let file = |kind, path: &str| Call { paths: vec![path.into()], ..Call::new(kind) };
    let edit = |diff| Call { diffs: vec![diff], ..Call::new(Kind::Edit) };
    let text = |text: &str| Body::Text(text.into());

    script.events.push(session.event(&session_id));
    script.say(
        "A dozen loquats at 10% off come to €3.72, not €3.78. This run is scripted and touches no file.",
    );
    advance(script, 0);

    phase(script, "Explore");
    let hits = "src/basket.rs:4:pub fn total(items: &[Item], percent_off: u64) -> Cents {";
    work(script, "grep", Call::new(Kind::Search), text(hits), None, 40);
    work(script, "read", file(Kind::Read, "src/basket.rs"), text(BEFORE), None, 12);
    run(script, "cargo test", &(test_log(23) + FAILURE), 101, 4_300);
    script.say("The discount is rounded down **for each fruit**, so twelve half cents go missing.");
    advance(script, 1);

    phase(script, "Mend");
    let change = Diff::texts("src/basket.rs", Some(BEFORE.into()), Some(AFTER.into()));
    work(script, "edit", edit(change), text("Saved"), None, 18);
    advance(script, 2);
    work(script, "edit", edit(Diff::patch("tests/basket.rs", TEST)), text("Saved"), None, 15);
    let summary =
        "`total` rounded each item's discount down. It now rounds **once**, and a test covers that.";
    report(script, &Compaction { summary: Some(summary.into()), tokens_before: Some(148_200) });
    advance(script, 3);

    phase(script, "Verify");
    run(
        script,
        "cargo test",
        &(test_log(25) + "\ntest result: \x1b[1;32mok\x1b[0m. 25 passed; 0 failed"),
        0,
        3_100,
    );
    let picture = ["data:image/svg+xml,", &include_str!("basket.svg").replace('#', "%23")].concat();
    let picture = Media {
        kind: MediaKind::Image,
        source: Source::Url(picture),
        mime_type: Some("image/svg+xml".into()),
    };
    work(script, "screenshot", Call::new(Kind::Other), Body::Media(Box::new(picture)), None, 900);
    advance(script, 4);
    let files = vec!["src/basket.rs".into(), "tests/basket.rs".into()];
    report(
        script,
        &Commit { hash: "4f9c2e1a7b".into(), subject: "Round the discount once, on the total".into(), files },
    );
    report(
        script,
        &Notice { level: Level::Warning, text: "The branch has no upstream, so nothing was pushed.".into() },
    );
    script.say("The basket now comes to **€3.78**. Open a chip to see its diffs and commands.");
    (session.duration_ms, session.input_tokens, session.output_tokens) =
        (Some(8_400), Some(163_900), Some(2_140));
    script.events.push(session.event(session_id));
    script.suggest(&["Delegate to subagents"]).finish();
}

fn test_log(passed: usize) -> String {
    let tests = (1..=passed).map(|number| format!("test prices::case_{number:02} ... \x1b[32mok\x1b[0m\n"));
    let start = "\x1b[1;32m   Compiling\x1b[0m orchard-shop v0.3.0\n\x1b[1;32m     Running\x1b[0m tests/basket.rs\n\n";
    tests.fold(start.into(), |log: String, line| log + &line)
}

fn report(script: &mut Script, report: &impl Report) {
    script.events.push(report.event(new_id()));
}

fn phase(script: &mut Script, name: &str) {
    report(script, &Phase { name: name.into(), status: None });
}

fn run(script: &mut Script, command: &str, output: &str, exit_code: i64, milliseconds: u64) {
    let call = Call { command: Some(command.into()), ..Call::new(Kind::Command) };
    work(script, "shell", call, Body::Text(output.into()), Some(exit_code), milliseconds);
}

fn work(
    script: &mut Script,
    name: &str,
    call: Call,
    result: Body,
    exit_code: Option<i64>,
    milliseconds: u64,
) {
    let arguments = match (call.kind, &call.command, call.paths.first()) {
        (_, Some(command), _) => json!({ "command": command }),
        (_, _, Some(path)) => json!({ "path": path }),
        (Kind::Search, ..) => json!({ "pattern": "percent_off" }),
        (Kind::Other, ..) => json!({ "page": "/basket" }),
        _ => json!({}),
    };
    let (id, outcome) = (new_id(), Outcome { exit_code, duration_ms: Some(milliseconds), diffs: Vec::new() });
    let start = EventKind::ToolCallStart { id: id.clone(), name: name.into(), parent_id: None };
    let (call_id, content) = (id.clone(), vec![result.into()]);
    let end = EventKind::ToolResult { id: new_id(), call_id, content, listed: false, error: None };
    script.events.extend([
        Event { metadata: Some(call.metadata()), ..start.into() },
        EventKind::ToolCallArgs { id: id.clone(), delta: arguments.to_string() }.into(),
        EventKind::ToolCallEnd { id }.into(),
        Event { metadata: Some(outcome.metadata()), ..end.into() },
    ]);
}
