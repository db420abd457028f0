//! A stored thread as the source of its history.

use std::cell::Cell;
use std::rc::Rc;

use wasm_bindgen::JsValue;

use super::api::{Route, encode, is_missing, to_error};
use super::session::Session;
use crate::history::Source;
use crate::js::{self, Later};

/// The fields of a request, and their names in a query.
const PARAMETERS: [(&str, &str); 6] = [
    ("limit", "limit="),
    ("before", "before="),
    ("after", "after="),
    ("at", "at="),
    ("messageId", "around="),
    ("query", "q="),
];

impl Source for Session {
    fn ask(self: Rc<Self>, method: &'static str, request: JsValue) -> Option<Later<JsValue>> {
        let route = match method {
            "stats" => "/stats?brief=true",
            "search" => "/search?",
            _ => "/messages?",
        };
        let parameter = |(field, name): (&str, &str)| {
            let value = Some(js::get(&request, field)).filter(|value| !value.is_undefined())?;
            Some([name, &encode(&value.as_string().unwrap_or_else(|| js::stringify(&value)))].concat())
        };
        let query = PARAMETERS.into_iter().filter_map(parameter).collect::<Vec<_>>().join("&");
        Some(Box::pin(async move {
            match self.hub.api.json("GET", Route::of(&self.thread, &[route, &query]), None).await {
                Err(failure) if is_missing(&failure) && method != "page" => Ok(JsValue::NULL),
                answer => answer.map_err(to_error),
            }
        }))
    }

    fn position(&self) -> &Cell<usize> {
        &self.position
    }
}
