//! A tool call, with its result.

use std::mem::replace;

use loquat_core::{Body, CANCELLED_CALL, Key, Message, ToolCall};
use web_sys::Element;

use super::fold::Fold;
use super::json;
use super::parts::Place;
use crate::markdown::CodeView;
use crate::markdown::media::MediaView;
use crate::stack::{Item, Sight};
use crate::{dom, icons, strings};

pub struct ToolView {
    id: String,
    fold: Fold,
    state: &'static str,
    input: Option<CodeView>,
    output: Option<(CodeView, Vec<MediaView>)>,
    /// The length of the arguments in `input`. Either view may hold megabytes, so only a change redraws it.
    input_len: usize,
    /// The result in `output`, and how often it had been rewritten.
    output_version: Option<(Key, u32)>,
}

impl ToolView {
    pub fn new(place: &Place, parent: &Element, call: &ToolCall) -> Self {
        Self {
            id: call.id.clone(),
            fold: Fold::new(place, parent, "tool"),
            state: "",
            input: None,
            output: None,
            input_len: 0,
            output_version: None,
        }
    }

    /// Returns false if `call` is another call.
    pub fn update(&mut self, place: &Place, call: &ToolCall) -> bool {
        if self.id != call.id {
            return false;
        }
        let (key, _) = place.id;
        let result_key = place.conversation.result_key(key, &call.id);
        let result = result_key.map(|key| &place.conversation.entry(key).message);
        let (state, shape, words) = match result {
            Some(result) if result.error() == Some(CANCELLED_CALL) => {
                ("cancelled", icons::TOOL, strings::TOOL_CANCELLED)
            }
            Some(result) if result.error().is_some() => ("failed", icons::ALERT, strings::TOOL_FAILED),
            Some(_) => ("done", icons::TOOL, strings::TOOL_DONE),
            None if place.conversation.is_live(key) => ("running", icons::SPINNER, strings::TOOL_RUNNING),
            None => ("unanswered", icons::TOOL, strings::TOOL_NO_RESULT),
        };
        if replace(&mut self.state, state) != state {
            dom::set(&self.fold.element, "data-state", state);
        }
        let hint = call.summary.clone().unwrap_or_else(|| json::hint(&call.arguments));
        self.fold.describe(shape, call.label.as_ref().unwrap_or(&call.name), &hint, words);

        let Some(body) = self.fold.update(place, false) else {
            (self.input, self.output, self.input_len, self.output_version) = (None, None, 0, None);
            return true;
        };
        let input = self.input.get_or_insert_with(|| json::view(place.context, body, "json", strings::INPUT));
        if replace(&mut self.input_len, call.arguments.len()) != call.arguments.len() || place.rewritten {
            input.update(0, &json::indent(&call.arguments), true);
        }
        let version = result_key.map(|key| (key, place.conversation.entry(key).rewrites));
        if replace(&mut self.output_version, version) != version
            && let Some(result) = result
        {
            let text = output_text(result);
            let (output, _) = self.output.get_or_insert_with(|| {
                let language = if json::is_json(&text) { "json" } else { "" };
                (json::view(place.context, body, language, strings::OUTPUT), media(place, body, result))
            });
            output.update(0, &json::indent(&text), true);
        }
        true
    }

    pub fn fill(&mut self) -> bool {
        self.views().fold(false, |changed, view| view.fill() | changed)
    }

    fn views(&mut self) -> impl Iterator<Item = &mut CodeView> {
        self.input.iter_mut().chain(self.output.iter_mut().map(|(view, _)| view))
    }
}

impl Item for ToolView {
    fn element(&self) -> &Element {
        &self.fold.element
    }

    fn survey(&mut self, sight: &mut Sight) -> bool {
        self.views().fold(true, |whole, view| view.survey(sight) & whole)
    }
}

fn output_text(result: &Message) -> String {
    let text = result.text();
    match result.error() {
        Some(error) if !text.contains(error) => [error, "\n", &text].concat(),
        _ => text,
    }
}

fn media(place: &Place, body: &Element, result: &Message) -> Vec<MediaView> {
    let views = result.parts.iter().filter_map(|part| match &part.body {
        Body::Media(media) => Some(MediaView::part(place.context, media)),
        _ => None,
    });
    views.inspect(|view| dom::append(body, &view.element)).collect()
}
