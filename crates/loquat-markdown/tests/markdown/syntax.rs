//! What a finished text gives, beyond CommonMark.

use loquat_markdown::parse;

#[track_caller]
fn check(examples: &[(&str, &str)]) {
    crate::check(parse, examples);
}

/// Checks texts that are one paragraph.
#[track_caller]
fn check_inline(examples: &[(&str, &str)]) {
    let wrapped: Vec<_> = examples.iter().map(|(_, html)| format!("<p>{html}</p>")).collect();
    check(&examples.iter().zip(&wrapped).map(|((text, _), html)| (*text, html.as_str())).collect::<Vec<_>>());
}

#[track_caller]
fn check_unchanged(texts: &[&str]) {
    let escaped: Vec<_> =
        texts.iter().map(|text| crate::to_html(&[loquat_markdown::Node::Text(text.to_string())])).collect();
    check_inline(&texts.iter().zip(&escaped).map(|(text, html)| (*text, html.as_str())).collect::<Vec<_>>());
}

#[test]
fn dollars_that_are_not_math() {
    check_unchanged(&[
        "$5-$10, $1,000/$2,000 and $3.50+$4",
        "US$5 or CA$7, 5$ or 6$, 5 $ or 6 $",
        "from $20k to 30k$",
        "$HOME/$USER and $PATH:$HOME",
        "${A}${B} and $(pwd)/$(date)",
        "echo \"$a\" \"$b\" $1 $2 $? $@",
        "$$ is the process id, and so is $$",
        "rated $, $$ or $$$",
        "($), or ($)",
        "价格是$5，折扣后$4。",
        "$foo->$bar and $a=$b",
        "$user_name,$user_id",
    ]);
    check_inline(&[
        ("**$5** or **$x**", "<strong>$5</strong> or <strong>$x</strong>"),
        ("$5 for `$x`", "$5 for <code>$x</code>"),
    ]);
}

#[test]
fn math() {
    check_inline(&[
        ("$a_1 * b_2 * c$, $2x + 1$, $5$", "<math>a_1 * b_2 * c</math>, <math>2x + 1</math>, <math>5</math>"),
        ("the $n$th, $f(x)$, $[0, 1]$", "the <math>n</math>th, <math>f(x)</math>, <math>[0, 1]</math>"),
        ("$ x = 2 $ and m$^2$", "<math>x = 2</math> and m<math>^2</math>"),
        ("$\\$5 + x$ and $a<b$", "<math>\\$5 + x</math> and <math>a&lt;b</math>"),
        ("设$x$为**$y$**的值", "设<math>x</math>为<strong><math>y</math></strong>的值"),
        (
            "so $$a=b$$ and \\[ c \\] or \\(d\\)",
            "so <math block>a=b</math> and <math block>c</math> or <math>d</math>",
        ),
        ("so $$a\n= b\n$$ holds", "so <math block>a\n= b</math> holds"),
        ("see \\[1\\] \\(as noted\\)", "see [1] (as noted)"),
    ]);
    check(&[
        ("$$a\n- b$$ so", "<math block>a\n- b</math><p>so</p>"),
        ("\\[\na \\\\[2pt]\n\nb\n\\]", "<math block>a \\\\[2pt]\n\nb</math>"),
        ("1. a\n   $$\n   - x\n   $$\n2. b", "<ol><li>a<math block>- x</math></li><li>b</li></ol>"),
        ("> $$\n> x\n> $$", "<blockquote><math block>x</math></blockquote>"),
        ("$$\nx^2\n\nThen **this**.", "<p>$$\nx^2</p><p>Then <strong>this</strong>.</p>"),
    ]);
}

#[test]
fn emphasis_beside_cjk() {
    check_inline(&[
        ("**注意：**use", "<strong>注意：</strong>use"),
        ("**테스트(test)**는", "<strong>테스트(test)</strong>는"),
        ("是**“好”**的**`a`**吗", "是<strong>“好”</strong>的<strong><code>a</code></strong>吗"),
        ("见**[页](/a)**和~~旧。~~新", "见<strong><a href=\"/a\">页</a></strong>和<del>旧。</del>新"),
        ("涨**50%**了", "涨<strong>50%</strong>了"),
        ("**Note:**text", "<strong>Note:</strong>text"),
    ]);
}

#[test]
fn bare_addresses() {
    let link = |url: &str| format!("<a href=\"{url}\">{url}</a>");
    for (before, url, after) in [
        ("(", "https://a.example/A_(b)", ")."),
        ("", "https://a.example/_a_/*b*/c?d=1&e", "!"),
        ("访问", "https://a.example", "获取"),
        ("", "https://a.example/wiki/中文", "。"),
        ("“", "http://localhost:3000", "”"),
    ] {
        let href = link(&url.replace('&', "&amp;"));
        check_inline(&[(&format!("{before}{url}{after}"), &format!("{before}{href}{after}"))]);
    }
    check_inline(&[
        ("**https://a.example**", &format!("<strong>{}</strong>", link("https://a.example"))),
        ("[https://a.example](/b)", "<a href=\"/b\">https://a.example</a>"),
        ("www.a.example", "<a href=\"http://www.a.example\">www.a.example</a>"),
        ("a_b@c.org.", "<a href=\"mailto:a_b@c.org\">a_b@c.org</a>."),
    ]);
    check_unchanged(&["git@a.example:b/c.git", "react@18.2.0", "https:// and www.", "[cut](https://a.exam"]);
}

#[test]
fn only_safe_addresses_survive() {
    check_inline(&[
        ("[**a**](java&#9;script&colon;x)", "<strong>a</strong>"),
        ("[a]\n\n[a]: vbscript:x", "a"),
        ("![a](data:text/html,x) ![b](mailto:c)", "a b"),
        ("![a *b*](DATA:image/png;base64,AA)", "<img src=\"DATA:image/png;base64,AA\" alt=\"a b\">"),
        ("[a](/\"b '\"<')", "<a href=\"/&quot;b\" title=\"&quot;&lt;\">a</a>"),
    ]);
}

#[test]
fn html_is_text_apart_from_a_few_tags() {
    check_unchanged(&[
        "vector<std::string> <javascript:x>",
        "<img src=\"https://a.example/b.png\">",
        "<sub class=\"a\">b</sub> <br clear>",
        "the <kbd> tag",
        "<details> folds text",
        "<summary>Adds.</summary>",
    ]);
    check(&[
        ("<div>\n**a**\n</div>", "<p>&lt;div&gt;\n<strong>a</strong>\n&lt;/div&gt;</p>"),
        ("<KBD>*a*</KBD><BR>x<sup>2</sup>", "<p><kbd><em>a</em></kbd><br>x<sup>2</sup></p>"),
        (
            "<details>\n  <summary>A **b**</summary>\n\n- c\n\n```\n</details>\n```\n</details>\nd",
            "<details><summary>A <strong>b</strong></summary><ul><li>c</li></ul>\
             <pre><code>&lt;/details&gt;\n</code></pre></details><p>d</p>",
        ),
        (
            "<details><summary>a</summary>b</details> c",
            "<details><summary>a</summary><p>b</p></details><p>c</p>",
        ),
    ]);
}

#[test]
fn lists_as_models_indent_them() {
    check(&[
        ("1. a\n  - b\n    - c\n2. d", "<ol><li>a<ul><li>b<ul><li>c</li></ul></li></ul></li><li>d</li></ol>"),
        ("- a\n        - b", "<ul><li>a<ul><li>b</li></ul></li></ul>"),
        ("**Next**\n4. a", "<p><strong>Next</strong></p><ol start=\"4\"><li>a</li></ol>"),
        ("1. a\n  ```\n  b\n  ```\n2. c", "<ol><li>a<pre><code>b\n</code></pre></li><li>c</li></ol>"),
        (
            "1. a\n   ```\nif b:\n    c\n   ```\n2. d",
            "<ol><li>a<pre><code>if b:\n    c\n</code></pre></li><li>d</li></ol>",
        ),
        ("- a\n  ```\n  b\n```\nc", "<ul><li>a<pre><code>b\n</code></pre></li></ul><p>c</p>"),
        ("- [X] a", "<ul><li><input type=\"checkbox\" disabled=\"\" checked=\"\">a</li></ul>"),
    ]);
}

#[test]
fn tables() {
    let table = |row: &str| {
        format!("<table><thead><tr><th>a</th><th>b</th></tr></thead><tbody><tr>{row}</tr></tbody></table>")
    };
    let plain = table("<td>1</td><td>2</td>");
    check(&[
        ("a | b\n- | -\n1 | 2", &plain),
        ("|a|b|\n|-|\n|1|2|\nafter", &format!("{plain}<p>after</p>")),
        ("- x\n|a|b|\n|-|-|\n|1|2|", &format!("<ul><li>x</li></ul>{plain}")),
        ("> |a|b|\n> |-|-|\n> |1|2|", &format!("<blockquote>{plain}</blockquote>")),
        ("|a|b|\n|-|-|\n|`x|y`|$|z|$|", &table("<td><code>x|y</code></td><td><math>|z|</math></td>")),
        ("|a|b|\n|-|-|\n|- 1|# 2|3|", &table("<td>- 1</td><td># 2|3</td>")),
        (
            "|a|b|\n|:-:|-:|",
            "<table><thead><tr><th data-align=\"center\">a</th><th data-align=\"right\">b</th></tr></thead>\
             <tbody></tbody></table>",
        ),
    ]);
    check_unchanged(&["|x| is the size"]);
}

#[test]
fn footnotes_are_numbered_by_first_mention() {
    check(&[(
        "`[^c]` a[^z] b[^y]\n\n[^y]: one\n\n    two\n[^Z]: three",
        "<p><code>[^c]</code> a<sup data-footnote-mark=\"1\">1</sup> b<sup data-footnote-mark=\"2\">2</sup></p>\
         <div data-footnote=\"2\"><p>one</p><p>two</p></div><div data-footnote=\"1\"><p>three</p></div>",
    )]);
    check_unchanged(&["match [^a-z] here"]);
    check(&[(
        "` a[^x]\n\n[^x]: b",
        "<p>` a<sup data-footnote-mark=\"1\">1</sup></p><div data-footnote=\"1\"><p>b</p></div>",
    )]);
}

#[test]
fn a_rare_entity_name_stays_as_written() {
    check_unchanged(&["&HilbertSpace; &Amp; &am; &#x110000a; &#12a;"]);
}

#[test]
fn python_names_keep_their_underscores() {
    check_unchanged(&["edit pkg/__init__.py and __main__.py", "it calls __len__() and obj.__class__.name"]);
    check_inline(&[("__bold__. Next", "<strong>bold</strong>. Next")]);
}

#[test]
fn a_line_that_ends_in_a_break_or_a_display_formula_breaks_once() {
    assert_eq!(parse("one<br>\ntwo"), parse("one<br>two"));
    assert_eq!(parse("$$x^2$$\nNext"), parse("$$x^2$$Next"));
    assert_eq!(crate::nodes(&crate::open("$$x^2$$\n")), parse("$$x^2$$"));
}

#[test]
fn an_equation_environment_needs_no_dollars() {
    let tex = "\\begin{align*}\na &= b_1 \\\\\nc &= d_1\n\\end{align*}";
    assert_eq!(parse(&format!("So:\n{tex}\nDone.")), parse(&format!("So:\n$$\n{tex}\n$$\nDone.")));
    assert_eq!(parse(&format!("So \\[\n{tex}\n\\]")), parse(&format!("So $$\n{tex}\n$$")));
    for end in 0..tex.len() {
        assert_eq!(crate::nodes(&crate::open(&tex[..end])), [], "{end}");
    }
    check_unchanged(&["\\begin{document}", "\\begin", "\\begin{align} starts it"]);
}
