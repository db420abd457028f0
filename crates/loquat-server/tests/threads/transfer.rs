//! Exports that are larger than a request's body.

use super::*;

const BODY: usize = 16 << 10;

async fn serve(place: &Place) -> Server {
    place.serve_with(false, |settings| settings.max_body_bytes = BODY).await
}

#[tokio::test]
async fn files_and_text_over_the_limit_on_a_body_are_imported() {
    let place = Place::sqlite();
    let server = serve(&place).await;
    for letter in ["a", "b", "c"] {
        server.ok("POST /threads/t/attachments?name=%22%5D%2C", json!(letter.repeat(10 * BODY))).await;
    }
    let page = server.turn("t", saying("one"), &"word ".repeat(BODY)).await;
    let export = server.get("/threads/t/export").await;
    let data = |export: &Value| -> Vec<_> {
        export["attachments"]
            .as_array()
            .unwrap()
            .iter()
            .map(|file| [file["alt"].clone(), file["data"].clone()])
            .collect()
    };
    assert_eq!(data(&export).len(), 3);

    let mut rest = export.clone();
    let files = rest.as_object_mut().unwrap().remove("attachments").unwrap();
    let files_first = |key: &str| format!(r#"{{"{key}":{files},{}"#, &rest.to_string()[1..]);
    let windows = format!("\u{feff}{export:#}\n").replace('\n', "\r\n");
    let forms = [export.to_string(), windows, files_first("attachments"), files_first(r"\u0061ttachments")];
    for (number, form) in forms.into_iter().enumerate().rev() {
        // The last is held whole, so only the operator may bring it at this size.
        let caller = server.user(if number == 3 { OPERATOR } else { "bob" });
        let answer = caller.request(&format!("POST /threads/{number}/import")).body(form).send().await;
        assert_eq!(answer.unwrap().status(), 201, "{number}");
        assert_eq!(caller.page(&number.to_string()).await, page);
        assert!(data(&caller.get(&format!("/threads/{number}/export")).await) == data(&export));
    }
}

#[tokio::test]
async fn only_the_operator_may_import_any_amount() {
    let place = Place::sqlite();
    let server = serve(&place).await;
    server.turn("t", saying("one"), &"word ".repeat(2 * BODY)).await;
    let long = server.get("/threads/t/export").await;
    let lost = vec![json!({ "kind": "unavailable" }); 1001];
    let many = json!({ "loquat": 1, "leaf": 0, "messages": [], "runs": [], "attachments": lost });
    for (thread, export) in [("long", long), ("many", many)] {
        let route = format!("POST /threads/{thread}/import");
        assert_eq!(server.refusal(&route, export.clone()).await, "413 too_large");
        server.user(OPERATOR).ok(&route, export).await;
    }
}

#[tokio::test]
async fn an_export_that_is_cut_or_in_another_encoding_makes_no_thread() {
    let place = Place::sqlite();
    let server = serve(&place).await;
    server.ok("POST /threads/t/attachments", json!("file")).await;
    server.turn("t", saying("café"), "ok").await;
    let export = server.get("/threads/t/export").await.to_string();
    let latin: Vec<_> = export.chars().map(|letter| letter as u8).collect();
    let cuts = (0..export.len()).step_by(41).map(|end| export.as_bytes()[..end].to_vec());
    for body in cuts.chain([latin]) {
        assert_eq!(server.request("POST /threads/u/import").body(body).send().await.unwrap().status(), 400);
    }
    assert_eq!(server.refusal("GET /threads/u", NULL).await, "404 not_found");
}
