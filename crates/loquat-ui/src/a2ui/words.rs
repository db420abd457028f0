//! What surfaces say themselves.

pub use crate::words::{Words, count, say};

pub const BUILDING: Words = ["surfaceBuilding", "Preparing a view…", "Ansicht wird erstellt…"];
pub const RETRYING: Words =
    ["surfaceRetrying", "Correcting the view, attempt {n}…", "Ansicht wird korrigiert, Versuch {n}…"];
pub const FAILED: Words =
    ["surfaceFailed", "The view could not be made.", "Die Ansicht konnte nicht erstellt werden."];
pub const FAULT: Words =
    ["surfaceFault", "This part cannot be shown.", "Dieser Teil lässt sich nicht anzeigen."];
pub const INVALID: Words = ["surfaceInvalid", "Check this value.", "Prüfe diesen Wert."];
pub const FILTER: Words = ["surfaceFilter", "Filter options", "Optionen filtern"];
pub const CLOSE: Words = ["surfaceClose", "Close", "Schließen"];
pub const VALUE: Words = ["surfaceValue", "Value", "Wert"];
pub const DATE: Words = ["surfaceDate", "Date or time", "Datum oder Uhrzeit"];
pub const VIDEO: Words = ["surfaceVideo", "Video", "Video"];
pub const AUDIO: Words = ["surfaceAudio", "Audio", "Audio"];
