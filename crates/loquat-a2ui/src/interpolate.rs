//! The `${...}` expressions of `formatString`.

use serde_json::{Map, Value};

use crate::evaluate::Evaluator;
use crate::problem::{Fault, fault};
use crate::{functions, to_number, to_text};

pub fn fill(evaluator: &mut Evaluator, template: &str) -> Result<Value, Fault> {
    let (mut filled, mut rest) = (String::new(), template);
    while let Some(start) = rest.find("${") {
        if let Some(before) = rest[..start].strip_suffix('\\') {
            filled.extend([before, "${"]);
            rest = &rest[start + 2..];
        } else {
            filled += &rest[..start];
            rest = &rest[start..];
            filled += &to_text(&expression(evaluator, &mut rest)?);
        }
    }
    // Nested calls can double a text each time, by escaping it.
    evaluator.spend(filled.len())?;
    Ok((filled + rest).into())
}

fn expression(evaluator: &mut Evaluator, rest: &mut &str) -> Result<Value, Fault> {
    evaluator.nested(&mut |evaluator| {
        if take(rest, "${") {
            let value = expression(evaluator, rest)?;
            return expect(rest, "}").map(|()| value);
        }
        if let Some(quote) = rest.chars().next().filter(|first| matches!(first, '\'' | '"')) {
            return quoted(rest, quote);
        }
        let word = word(rest);
        if take(rest, "(") {
            let mut arguments = Map::new();
            while !take(rest, ")") {
                let name = self::word(rest);
                expect(rest, ":")?;
                arguments.insert(name.into(), expression(evaluator, rest)?);
                take(rest, ",");
            }
            return functions::call(evaluator, word, &Value::Object(arguments));
        }
        match word {
            "true" | "false" => Ok((word == "true").into()),
            "null" | "" => Ok(Value::Null),
            _ => to_number(&word.into()).map_or_else(|| evaluator.read(word), |number| Ok(number.into())),
        }
    })
}

fn quoted(rest: &mut &str, quote: char) -> Result<Value, Fault> {
    let (mut text, mut letters) = (String::new(), rest[1..].chars());
    while let Some(letter) = letters.next() {
        match letter {
            '\\' => text.extend(letters.next().map(|next| match next {
                'n' => '\n',
                't' => '\t',
                _ => next,
            })),
            _ if letter == quote => {
                *rest = letters.as_str();
                return Ok(text.into());
            }
            _ => text.push(letter),
        }
    }
    fault("bad-expression", &["a quoted text in ${...} does not end"])
}

fn word<'a>(rest: &mut &'a str) -> &'a str {
    let (word, after) = rest.split_at(rest.find(['(', ')', '}', ',', ':']).unwrap_or(rest.len()));
    *rest = after;
    word.trim()
}

fn take(rest: &mut &str, token: &str) -> bool {
    *rest = rest.trim_start();
    rest.strip_prefix(token).map(|after| *rest = after).is_some()
}

fn expect(rest: &mut &str, token: &str) -> Result<(), Fault> {
    if take(rest, token) {
        return Ok(());
    }
    fault("bad-expression", &["expected \"", token, "\", as in ${/path} or ${function(name: ${/path})}"])
}
