use std::collections::BTreeSet;

use super::*;

const SECRET: &str = "marmalade";

/// These make something of the caller's own under the same id, so they succeed.
const CREATING: [&str; 4] = ["importThread", "startRun", "uploadAttachment", "migrateAttachments"];

struct Operation {
    id: String,
    route: String,
    body: Value,
}

fn operations(document: &Value) -> Vec<Operation> {
    let paths = document["paths"].as_object().unwrap().iter();
    let methods =
        paths.flat_map(|(path, item)| item.as_object().unwrap().iter().map(move |method| (path, method)));
    let operations = methods.filter_map(|(path, (method, operation))| {
        Some(Operation {
            id: operation["operationId"].as_str()?.into(),
            route: format!("{} {path}", method.to_uppercase()),
            body: operation["requestBody"]["content"]["application/json"]["example"].clone(),
        })
    });
    operations.collect()
}

on_both!(a_second_user_finds_nothing_of_the_first_on_any_route);

async fn a_second_user_finds_nothing_of_the_first_on_any_route(place: Place) {
    let server = place.serve().await;
    let asset = server.ok("POST /threads/t1/attachments", json!(SECRET)).await["assetId"].take();
    server.turn("t1", saying(SECRET), SECRET).await;
    let anns_run = server.start("t1", saying("more")).await;
    let before = server.get("/threads/t1/export").await;

    let mut agent_threads = BTreeSet::from([anns_run.input.thread_id.clone()]);
    let all = operations(&server.get("/openapi.json").await);
    assert!(all.len() > 20);
    // Each has a user of its own, so none finds what an earlier one made. The operator comes last.
    let lookups = all
        .iter()
        .filter(|operation| operation.route.contains("{id}") && !CREATING.contains(&&*operation.id));
    let calls = all
        .iter()
        .map(|operation| (operation, &*operation.id))
        .chain(lookups.map(|operation| (operation, OPERATOR)));
    for (Operation { id, route, body }, user) in calls {
        let path = route.replace("{id}", "t1").replace("{message}", "a").replace("{protocol}", "agentkit");
        let path = path.replace("{assetId}", asset.as_str().unwrap()) + "?live=false&q=" + SECRET;
        assert!(!path.contains('{'), "the test has no value for a parameter of {path}");
        let (user, runs_agent) = (server.user(user), id.starts_with("runAgent") || id == "startRun");
        let ((status, answer), ()) = tokio::join!(user.call(&path, body.clone()), async {
            if runs_agent {
                let run = server.next_run().await;
                assert_eq!(run.history(), ["Hello"], "{route}");
                let extra = run.input.forwarded_props.as_ref().and_then(|props| props.get("threadId"));
                assert!(extra.is_none_or(|extra| *extra == run.input.thread_id), "{route}");
                assert!(agent_threads.insert(run.input.thread_id.clone()), "{route}");
                run.finish();
            }
        });
        let expected = match id.as_str() {
            "getMetrics" => 403..404,
            "createGuest" => 404..405,
            id if route.contains("{id}") && !CREATING.contains(&id) => 404..405,
            _ => 200..300,
        };
        assert!(
            expected.contains(&status) && !answer.to_string().contains(SECRET),
            "{route}: {status} {answer}"
        );
    }
    assert_eq!(server.user("bob").get("/stats").await["messages"], 0);
    assert!(!anns_run.cancel.is_cancelled());
    assert_eq!(server.get("/threads/t1/export").await, before);

    // The same requests do find it for its owner, so those were not refused for another reason.
    anns_run.finish();
    server.settled("t1").await;
    let mut own: Vec<_> = all
        .iter()
        .filter(|operation| operation.route.contains("{id}") && !CREATING.contains(&&*operation.id))
        .collect();
    own.sort_by_key(|operation| operation.id == "deleteThread");
    for Operation { route, body, .. } in own {
        let path = route
            .replace("{id}", "t1")
            .replace("{message}", "a")
            .replace("{assetId}", asset.as_str().unwrap());
        server.ok(&(path + "?live=false"), body.clone()).await;
    }
}

#[tokio::test]
async fn the_document_has_every_route_and_says_which_are_open() {
    let place = Place::sqlite();
    let server = place.serve().await;
    let document = server.get("/openapi.json").await;
    let sources = [
        include_str!("../../src/routes/mod.rs"),
        include_str!("../../src/attachments/routes.rs"),
        include_str!("../../src/access.rs"),
    ];
    let routed = sources.iter().flat_map(|source| source.split(".route(").skip(1));
    let routed: BTreeSet<_> = routed.map(|rest| rest.split('"').nth(1).unwrap()).collect();
    assert_eq!(routed, document["paths"].as_object().unwrap().keys().map(String::as_str).collect());

    let (documented, nobody) = (operations(&document), server.user(""));
    for path in routed {
        assert!(include_str!("../../../../docs/http.md").contains(path), "docs/http.md lacks {path}");
        for method in ["GET", "POST", "PUT", "PATCH", "DELETE"] {
            let (route, item) = (format!("{method} {path}"), &document["paths"][path][method.to_lowercase()]);
            let request = route.replace(['{', '}'], "");
            let is_routed = server.call(&request, NULL).await.0 != 405;
            assert_eq!(is_routed, documented.iter().any(|operation| operation.route == route), "{route}");
            if is_routed {
                assert_eq!(nobody.call(&request, NULL).await.0 == 401, item["security"].is_null(), "{route}");
            }
        }
    }
}
