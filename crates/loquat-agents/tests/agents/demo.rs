use std::collections::HashSet;

use loquat_agents::Demo;

use super::*;

#[tokio::test(start_paused = true)]
async fn each_prompt_has_its_own_answer() {
    let mut answers = HashSet::new();
    for prompt in Demo::PROMPTS.iter().flat_map(|(_, prompts)| *prompts).chain(&["Hello"]) {
        assert!(answers.insert(text(&run(&Demo, asking(prompt)).await)), "{prompt}");
    }
}

#[tokio::test(start_paused = true)]
async fn the_first_answer_admits_the_script_and_its_suggestions_work() {
    let welcome = text(&run(&Demo, RunInput::default()).await);
    assert!(welcome.contains("scripted"));
    let table = welcome.split_once('|').unwrap().1;
    let words: Vec<_> = table.split("**").skip(1).step_by(2).collect();
    assert!(words.len() > 10);
    for word in words {
        assert_ne!(text(&run(&Demo, asking(&format!("{}!", word.to_uppercase()))).await), welcome, "{word}");
    }
    assert_eq!(
        text(&run(&Demo, asking("Execute it along the way")).await),
        welcome,
        "only whole words count"
    );
}
