//! The answers that call tools.

use super::script::Script;

pub fn picnic(script: &mut Script) {
    script
        .think("A picnic needs a dry day. I'll get the forecast first, then look for a place that suits it.")
        .say("Let's plan a picnic in Lisbon. First, the forecast.")
        .call(
            "get_forecast",
            r#"{"city": "Lisbon", "days": ["Saturday", "Sunday"]}"#,
            Ok(r#"{"Saturday": {"celsius": 17, "rain": 0.8}, "Sunday": {"celsius": 23, "rain": 0.05}}"#),
        )
        .say("Saturday looks wet and Sunday warm, so I'll look for somewhere with shade.")
        .call(
            "find_places",
            r#"{"city": "Lisbon", "kind": "park", "shade": true}"#,
            Ok(r#"[{"name": "Jardim da Estrela", "walk_minutes": 12}, {"name": "Monsanto", "walk_minutes": 45}]"#),
        )
        .say(
            "Go on **Sunday**, to **Jardim da Estrela**: 23 °C, a 5% chance of rain and twelve minutes on foot.\n\n\
             Open a call to see its arguments and result. Both are scripted, so don't pack by this forecast.",
        )
        .finish();
}

pub fn research(script: &mut Script) {
    script
        .status("Reading your question", 1)
        .think("Which loquat suits a small, cold garden? I need the varieties first, then their hardiness.")
        .call("search_catalog", r#"{"query": "dwarf loquat"}"#, Ok(r#"["Coppertone", "Oliver", "Tanaka"]"#))
        .call("search_catalog", r#"{"query": "self-fertile, under 1 m"}"#, Ok("[]"))
        .status("Checking the varieties", 2)
        .call("read_profile", r#"{"variety": "Oliver"}"#, Ok("Hardy to -9 °C"))
        .call("read_profile", r#"{"variety": "Tanaka"}"#, Ok("Hardy to -11 °C"))
        .think("Both are hardy enough as trees. The blossom is what a frost takes, so I'll compare when they flower.")
        .status("Comparing", 3)
        .call("compare_varieties", r#"{"by": "flowering"}"#, Ok("Tanaka flowers 3 weeks later"))
        .call("check_frost_risk", r#"{"months": ["Nov", "Dec"]}"#, Err("The station did not answer"))
        .call("count_stock", r#"{"variety": "Tanaka"}"#, Ok("0 in stock"))
        .say(
            "Of these scripted varieties, **Tanaka** is the safer choice: it is the hardier tree, though the shop \
             has none just now.\n\nThe seven steps folded away when this answer began. Open them to see an empty \
             result, a failed call, and the default look of a tool that the page has not registered.",
        )
        .suggest(&["Cite your sources", "Propose some changes"])
        .spend(1840, 212)
        .finish();
}
