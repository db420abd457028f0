//! Makes scripts smaller without parsing them.

/// Drops indentation, blank lines and comments that start a line. Line breaks between code stay.
///
/// A script in which a string may span lines is returned as it is.
pub fn shrink(source: &str) -> String {
    let mut output = String::with_capacity(source.len());
    let mut rest = source.trim_start();
    while !rest.is_empty() {
        if let Some((_, after)) = rest.strip_prefix("/*").and_then(|comment| comment.split_once("*/")) {
            rest = after.trim_start();
            continue;
        }
        let (line, after) = rest.split_once('\n').unwrap_or((rest, ""));
        let line = line.trim_end();
        rest = after.trim_start();
        if line.starts_with("//") {
            continue;
        }
        if line.matches('`').count() % 2 == 1 || line.ends_with('\\') {
            return source.into();
        }
        output.push_str(line);
        output.push('\n');
    }
    output
}

/// wasm-bindgen's script without its own way to fetch a module, for one that the loader compiles.
pub fn without_fetching(source: &str) -> Option<String> {
    let (before, rest) = source.split_once("async function __wbg_load(")?;
    let kept = &rest[rest.find("function initSync(")?..rest.find("let __wbg_init_promise")?];
    Some([before, kept, "export { initSync };\n"].concat())
}

#[cfg(test)]
mod tests {
    use super::shrink;

    #[test]
    fn only_code_stays() {
        let source =
            "/**\r\n * A ` mark.\r\n */\r\nf(\n\n  // Why.\n  /** @type {T} */ (a), 'http://b',\n  `${c}`);";
        assert_eq!(shrink(source), "f(\n(a), 'http://b',\n`${c}`);\n");
    }

    #[test]
    fn text_that_spans_lines_is_untouched() {
        for source in ["// c\nconst a = `\n  // text\n`;", "const a = 'b\\\n  c';"] {
            assert_eq!(shrink(source), source);
        }
    }
}
