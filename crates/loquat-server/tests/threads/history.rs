use super::*;

on_both!(
    a_page_is_found_from_either_side,
    a_thread_is_searched_along_its_active_path,
    the_extent_has_the_times_of_the_ends
);

/// A thread `t` of the person's messages `m0` to `m9`.
async fn ten(server: &Server) {
    let messages: Value = (0..10).map(|at| saying(&format!("m{at}"))["messages"][0].take()).collect();
    server.start("t", json!({ "messages": messages })).await.finish();
    server.settled("t").await;
}

async fn a_page_is_found_from_either_side(place: Place) {
    let server = place.serve().await;
    ten(&server).await;
    for (query, position, expected, before, after) in [
        ("", 7, "m7 m8 m9", json!("~8"), NULL),
        ("after=m1", 2, "m2 m3 m4", json!("~3"), json!("~5")),
        ("after=~9", 9, "m9", json!("~10"), NULL),
        ("after=m9", 10, "", NULL, NULL),
        ("around=m5", 4, "m4 m5 m6", json!("~5"), json!("~7")),
        ("around=m0", 0, "m0 m1 m2", NULL, json!("~3")),
        ("around=m9", 7, "m7 m8 m9", json!("~8"), NULL),
        ("at=0", 0, "m0 m1 m2", NULL, json!("~3")),
        ("at=18446744073709551615", 10, "", NULL, NULL),
    ] {
        let page = server.get(&format!("/threads/t/messages?limit=3&{query}")).await;
        assert_eq!(texts(&page).join(" "), expected, "{query}");
        let place = ["position", "total", "before", "after"].map(|name| page[name].clone());
        assert_eq!(place, [json!(position), json!(10), before, after], "{query}");
    }
    for query in ["at=-1", "at=x", "at=1&after=m1"] {
        assert_eq!(
            server.refusal(&format!("GET /threads/t/messages?{query}"), NULL).await,
            "400 bad_request"
        );
    }
    assert_eq!(server.refusal("GET /threads/t/messages?around=x", NULL).await, "404 message_not_found");
}

async fn a_thread_is_searched_along_its_active_path(place: Place) {
    let server = place.serve().await;
    server.turn("other", saying("Figs"), "Figs").await;
    server.turn("t", saying("Figs?"), "Ripe fígs").await;
    server.turn("t", saying("Old figs"), "No").await;
    server.turn("t", under("~2", saying("Plums")), "Or figs").await;
    let found = async |query: &str| {
        let found = server.get(&format!("/threads/t/search?{query}")).await;
        let hits = found["hits"].as_array().unwrap().iter();
        json!([
            hits.map(|hit| json!([hit["key"], hit["position"], hit["snippet"]])).collect::<Value>(),
            found["total"]
        ])
    };
    assert_eq!(found("q=FIG&limit=2").await, json!([[["~6", 3, "Or figs"], ["~2", 1, "Ripe fígs"]], 3]));
    assert_eq!(found("q=fig&before=1").await, json!([[["~1", 0, "Figs?"]], 1]));
    for query in ["q=fig&before=0", "q=old", "q=%22*", ""] {
        assert_eq!(found(query).await, json!([[], 0]), "{query}");
    }
    assert_eq!(server.user("bob").refusal("GET /threads/t/search?q=fig", NULL).await, "404 not_found");
}

async fn the_extent_has_the_times_of_the_ends(place: Place) {
    let server = place.serve().await;
    let mut asked = saying("When?");
    asked["messages"][0]["metadata"] = json!({ "loquat.time": 1000 });
    server.turn("t", asked, "Now").await;
    let updated = server.get("/threads/t").await["updatedAt"].take();
    let extent = json!({ "totalCount": 2, "oldestTs": 1000, "newestTs": updated });
    assert_eq!(server.get("/threads/t/stats?brief=true").await, extent);
    let stats = server.get("/threads/t/stats").await;
    assert_eq!([&stats["totalCount"], &stats["runs"]], [2, 1]);
    let details = server.page("t").await["details"].take();
    assert_eq!([&details[0]["time"], &details[1]["time"]], [&json!(1000), &NULL]);
}
