//! What depends on where a surface is shown.

use serde_json::Value;

/// How to write a number.
pub struct NumberStyle<'a> {
    /// An ISO 4217 code, or nothing.
    pub currency: &'a str,
    /// The exact number of decimals.
    pub decimals: Option<usize>,
    /// Whether thousands are parted.
    pub grouping: bool,
}

/// A word in a date.
#[derive(Clone, Copy)]
pub enum Name {
    /// From 0 for January.
    Month(usize),
    /// From 0 for Sunday.
    Weekday(usize),
}

/// The reader's language and time zone, and the host's own functions.
pub trait Host {
    /// A number or an amount of money.
    fn number(&self, value: f64, style: &NumberStyle) -> String;

    /// The CLDR category of a count, such as `one`.
    fn plural(&self, count: f64) -> String;

    /// The name of a month or a day, in full or short.
    fn name(&self, name: Name, is_long: bool) -> String;

    /// How many seconds the reader's clock is ahead of UTC at this Unix time.
    fn offset(&self, seconds: i64) -> i64;

    /// Calls a function of the host's catalog.
    fn call(&self, name: &str, arguments: &Value) -> Result<Value, String>;
}

/// American English in UTC, for where there is no browser. The host's functions all give null.
pub struct English;

impl Host for English {
    fn number(&self, value: f64, style: &NumberStyle) -> String {
        let (symbol, usual) = match style.currency {
            "" => (String::new(), 3),
            "USD" => ("$".into(), 2),
            "EUR" => ("€".into(), 2),
            "GBP" => ("£".into(), 2),
            "JPY" => ("¥".into(), 0),
            code => (format!("{code}\u{a0}"), 2),
        };
        let digits = format!("{:.*}", style.decimals.unwrap_or(usual), value.abs());
        let (whole, mut fraction) = digits.split_once('.').unwrap_or((&digits, ""));
        if style.decimals.is_none() && symbol.is_empty() {
            fraction = fraction.trim_end_matches('0');
        }
        let mut text = [if value < 0.0 { "-" } else { "" }, &symbol].concat();
        for (index, digit) in whole.char_indices() {
            text.extend((style.grouping && index > 0 && (whole.len() - index) % 3 == 0).then_some(','));
            text.push(digit);
        }
        [&*text, if fraction.is_empty() { "" } else { "." }, fraction].concat()
    }

    fn plural(&self, count: f64) -> String {
        if count.abs() == 1.0 { "one" } else { "other" }.into()
    }

    fn name(&self, name: Name, is_long: bool) -> String {
        let (names, index) = match name {
            Name::Month(index) => (
                "January February March April May June July August September October November December",
                index,
            ),
            Name::Weekday(index) => ("Sunday Monday Tuesday Wednesday Thursday Friday Saturday", index),
        };
        names.split(' ').nth(index).unwrap_or_default().chars().take(if is_long { 9 } else { 3 }).collect()
    }

    fn offset(&self, _: i64) -> i64 {
        0
    }

    fn call(&self, _: &str, _: &Value) -> Result<Value, String> {
        Ok(Value::Null)
    }
}
