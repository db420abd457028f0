//! `loquat export` on a coding agent's log.

use serde_json::{Value, json};

use crate::loquat;

fn log() -> String {
    let says = |kind: &str, content: Value| {
        let usage = json!({ "input_tokens": 1200, "output_tokens": 30 });
        let message = json!({ "id": "one", "content": content, "usage": usage });
        format!("{}\n", json!({ "type": kind, "cwd": "/garden", "message": message }))
    };
    let call = |id: &str, name: &str, input: Value| {
        says("assistant", json!([{ "type": "tool_use", "id": id, "name": name, "input": input }]))
    };
    let failure = json!({ "type": "tool_result", "tool_use_id": "b", "is_error": true, "content": "Exit code 2\n\u{1b}[31m<script>\u{1b}[0m" });
    [
        says("user", json!("Mend <it>")),
        call(
            "a",
            "Edit",
            json!({ "file_path": "<a>.rs", "old_string": "same\nold\n", "new_string": "same\n<new>\n" }),
        ),
        call("b", "Bash", json!({ "command": "make <x" })),
        says("user", json!([failure])),
        call("c", "TodoWrite", json!({ "todos": [{ "content": "<Look>", "status": "completed" }] })),
        says("assistant", json!([{ "type": "text", "text": "Done." }])),
        "{\"type\":\"user\",\u{1b}".into(),
    ]
    .concat()
}

#[test]
fn json_has_the_totals_and_a_torn_line_is_only_named() {
    let outcome = loquat(&["export", "-"], &log());
    let export: Value = serde_json::from_str(&outcome.out).unwrap();
    assert_eq!(
        (outcome.code, &*outcome.errors),
        (0, "loquat: line 7: warning [broken-line]: {\"type\":\"user\", \n")
    );
    assert_eq!(
        (&export["outcome"], &export["usage"]),
        (&json!("finished"), &json!({ "input": 1200, "output": 30 }))
    );
    let messages = loquat_wire::ag_ui::messages_from_json(&export["messages"].to_string()).unwrap();
    assert_eq!(
        (messages.len(), messages[1].text(), messages[4].error()),
        (8, "Mend <it>".into(), Some("Exit code 2"))
    );
    assert_eq!(export["messages"][0]["content"]["folder"], "/garden");
}

#[test]
fn documents_show_the_work_and_keep_its_text_text() {
    let page = loquat(&["export", "-", "--to", "html"], &log()).out;
    for part in [
        ">old\n</del><ins data-n=\"2\">&lt;new&gt;",
        "<span class=\"a1\">&lt;script&gt;",
        "exit code 2",
        "1 of 1 done",
        "1,200 in",
    ] {
        assert!(page.contains(part), "{part}");
    }
    assert!(["<script", "<it>", "<a>", "<x", "<Look>"].iter().all(|markup| !page.contains(markup)));
    let markdown = loquat(&["export", "-", "--to", "markdown"], &log()).out;
    for part in ["> ```diff\n>  same\n> -old\n> +<new>\n", "> ```\n> <script>\n> ```", "- [x] \\<Look\\>"] {
        assert!(markdown.contains(part), "{part} in {markdown}");
    }
}
