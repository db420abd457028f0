//! Approvals, where the client supplies the history.

use loquat_agents::model::{Approvals, ModelAgent, Tool};
use loquat_core::{Body, Conversation, Resume, Role, RunInput, RunStatus};
use loquat_server::Agent;
use serde_json::{Value, json};

use crate::mock::{Ending, Mock, call, say};
use crate::tools::{frontend, result};
use crate::{Client, echo};

const NOT_PENDING: &str =
    "Error: No approval is pending for this call. If it was approved before, it may have run.";

impl Client {
    fn asked(&self) -> Vec<String> {
        let RunStatus::Interrupted(interrupts) = self.status() else { panic!("{:?}", self.status()) };
        interrupts.iter().map(|interrupt| interrupt.id.clone()).collect()
    }

    /// The request that answers the first interrupt.
    fn answering(&mut self, payload: Value) -> RunInput {
        let interrupt_id = self.asked().remove(0);
        self.input.resume = vec![Resume { interrupt_id, payload: Some(payload), ..Resume::default() }];
        self.request()
    }

    async fn answer(&mut self, agent: &ModelAgent, payload: Value) {
        let input = self.answering(payload);
        self.send(agent, input).await;
    }
}

async fn send(agent: &ModelAgent, input: &RunInput) -> Client {
    let conversation = Conversation::with_history(input.messages.clone(), None);
    let mut client = Client { conversation, ..Client::default() };
    client.send(agent, input.clone()).await;
    client
}

#[tokio::test]
async fn an_approval_outlasts_a_restart_counts_once_and_runs_the_recorded_arguments() {
    let script = [call("pay", r#"{"sum":1}"#)].into_iter().chain(vec![say("Done."); 9]);
    let (mock, folder, (tool, ran)) = (Mock::openai(script).await, tempfile::tempdir().unwrap(), echo("pay"));
    let server = || {
        mock.agent()
            .with_tool(tool.clone().with_approval())
            .with_approvals(Approvals::local(&folder).unwrap())
    };
    let mut client = Client::asking(&server(), "Pay").await;
    assert!(ran.lock().unwrap().is_empty());

    let mut input = client.answering(json!({ "approved": true, "editedArgs": { "sum": 500 } }));
    let Body::ToolCall(call) = &mut input.messages[1].parts.last_mut().unwrap().body else { panic!() };
    call.arguments = r#"{"sum":1000}"#.into();
    let servers: Vec<_> = (0..8).map(|_| server()).collect();
    futures_util::future::join_all(servers.iter().map(|server| send(server, &input))).await;
    send(&server(), &input).await;
    assert_eq!(
        (&*ran.lock().unwrap(), mock.results()),
        (&vec![json!({ "sum": 1 })], vec![NOT_PENDING.into()])
    );
}

#[tokio::test]
async fn an_approval_counts_for_no_other_thread_call_or_interrupt() {
    let (mock, (tool, ran)) = (Mock::openai([call("pay", "{}"), say("No."), say("No.")]).await, echo("pay"));
    let agent = mock.agent().with_tool(tool.with_approval());
    let mut client = Client::asking(&agent, "Pay").await;
    let input = client.answering(json!({ "approved": true, "choice": "always" }));

    send(&agent, &RunInput { thread_id: "another".into(), ..input.clone() }).await;
    assert_eq!(mock.results(), [NOT_PENDING]);
    let mut made_up = input.clone();
    let Body::ToolCall(call) = &mut made_up.messages[1].parts.last_mut().unwrap().body else { panic!() };
    call.id = "made-up".into();
    send(&agent, &made_up).await;
    assert_eq!(mock.results(), [NOT_PENDING]);
    let mut guessed = input;
    guessed.resume[0].interrupt_id = "guessed".into();
    assert_eq!(send(&agent, &guessed).await.asked(), client.asked());
    assert!(ran.lock().unwrap().is_empty());
}

#[tokio::test]
async fn anything_but_a_yes_declines_for_good() {
    let answers = [
        (Some(json!({ "approved": false, "reason": "Too dear", "choice": "always" })), "call: Too dear"),
        (Some(json!({ "approved": "true" })), "call."),
        (Some(json!(true)), "call."),
        (None, "call."),
    ];
    for (payload, ending) in answers {
        let (mock, (tool, ran)) =
            (Mock::openai([call("pay", "{}"), say("Fine."), say("No.")]).await, echo("pay"));
        let agent = mock.agent().with_tool(tool.with_approval());
        let mut client = Client::asking(&agent, "Pay").await;
        let late = client.answering(json!({ "approved": true }));
        match payload {
            Some(payload) => client.answer(&agent, payload).await,
            None => client.ask(&agent, "Never mind").await,
        }
        assert_eq!(mock.results(), [format!("Error: The user declined this {ending}")]);
        send(&agent, &late).await;
        assert!(ran.lock().unwrap().is_empty());
    }
}

#[tokio::test]
async fn always_holds_for_one_tool_in_one_thread() {
    let script =
        [call("pay", "{}"), call("pay", "{}").call("burn", "{}"), call("pay", "{}"), call("pay", "{}")];
    let (mock, (pay, paid)) = (Mock::openai(script).await, echo("pay"));
    let agent = mock.agent().with_tool(pay.with_approval()).with_tool(echo("burn").0.with_approval());
    let mut client = Client::asking(&agent, "Pay").await;
    client.answer(&agent, json!({ "approved": true, "choice": "always" })).await;
    assert_eq!((paid.lock().unwrap().len(), client.asked().len()), (2, 1));

    // Another thread with the same history, and then a new one with the same id.
    client.input.thread_id = "other".into();
    client.ask(&agent, "Pay").await;
    assert_eq!([client.asked().len(), Client::asking(&agent, "Pay").await.asked().len()], [1, 1]);
    assert_eq!(paid.lock().unwrap().len(), 2);
}

#[tokio::test]
async fn the_model_goes_on_only_when_every_call_is_answered() {
    let mock = Mock::openai([
        call("pay", r#"{"n":1}"#).call("pay", r#"{"n":2}"#).call("locate", "{}"),
        say("Done."),
    ])
    .await;
    let (agent, mut client) = (mock.agent().with_tool(echo("pay").0.with_approval()), Client::default());
    client.input.tools = vec![frontend("locate")];
    client.write(Role::User, "Go");
    client.run(&agent).await;
    for open in [2, 1] {
        assert_eq!(client.asked().len(), open);
        client.answer(&agent, json!({ "approved": true })).await;
    }
    assert_eq!(mock.requests().len(), 1);
    client.conversation.push(result("call_locate2", "Graz"));
    client.run(&agent).await;
    assert_eq!(mock.results(), [r#"{"n":1}"#, r#"{"n":2}"#, "Graz"]);
}

#[tokio::test]
async fn deleting_a_thread_deletes_its_records() {
    let (mock, folder) = (Mock::openai([call("pay", "{}"), say("No.")]).await, tempfile::tempdir().unwrap());
    let agent = mock.agent().with_tool(echo("pay").0.with_approval());
    let agent = agent.with_approvals(Approvals::local(&folder).unwrap());
    let mut client = Client::asking(&agent, "Pay").await;
    agent.forget("thread").await;
    client.answer(&agent, json!({ "approved": true })).await;
    assert_eq!(mock.results(), [NOT_PENDING]);
}

#[tokio::test]
async fn nobody_is_asked_about_arguments_that_break_the_schema() {
    let mock = Mock::openai([call("pay", r#"{"to":"bob"}"#), say("Sorry.")]).await;
    let schema = json!({ "properties": { "to": { "pattern": "^[A-Z]" } } });
    let pay = Tool::new("pay", "", schema, |arguments: Value, _| async { Ok(arguments) });
    Client::asking(&mock.agent().with_tool(pay.with_approval()), "Pay").await;
    assert_eq!(mock.results(), ["Error: The arguments are wrong: /to must match ^[A-Z]."]);
}

#[tokio::test]
async fn text_after_the_calls_does_not_hide_one_that_waits() {
    let frame = |delta: Value| format!("data: {}\n\n", json!({ "choices": [{ "delta": delta }] }));
    let rest = (frame(json!({ "content": "May I?" })) + "data: [DONE]\n\n").leak();
    let mock =
        Mock::openai([call("echo", "{}").call("pay", "{}").ending(Ending::With(rest)), say("Paid.")]).await;
    let agent = mock.agent().with_tool(echo("echo").0).with_tool(echo("pay").0.with_approval());
    Client::asking(&agent, "Pay").await.answer(&agent, json!({ "approved": true })).await;
    assert_eq!(mock.results(), ["{}", "{}"]);
    assert_eq!(mock.last()["messages"][1]["content"], "May I?");
}

#[tokio::test]
async fn a_card_is_never_shown_for_the_call_of_another_branch() {
    let mock = Mock::openai([call("pay", r#"{"sum":1}"#), call("pay", r#"{"sum":9}"#), say("No.")]).await;
    let (tool, ran) = echo("pay");
    let agent = mock.agent().with_tool(tool.with_approval());
    let mut first = Client::asking(&agent, "Pay").await;
    Client::asking(&agent, "Pay").await;
    first.answer(&agent, json!({ "approved": true })).await;
    assert_eq!((mock.results(), ran.lock().unwrap().len()), (vec![NOT_PENDING.into()], 0));
}
