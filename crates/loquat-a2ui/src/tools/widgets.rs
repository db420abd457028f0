//! A compact language of cards, tables and forms, which compiles to A2UI.

use std::sync::Arc;

use serde_json::{Map, Value, json};

use crate::to_text;

type Build = dyn Fn(&Value, &mut Parts) -> Result<String, String> + Send + Sync;

/// One thing that a model can show.
#[derive(Clone)]
pub struct Widget {
    name: String,
    description: String,
    example: Value,
    build: Arc<Build>,
}

/// The widgets on offer. The default has `text`, `card`, `table` and `form`.
#[derive(Clone)]
pub struct Widgets(Vec<Widget>);

/// The A2UI v0.9 components and the data of a surface that is being built.
#[derive(Debug, Default)]
pub struct Parts {
    components: Vec<Value>,
    data: Map<String, Value>,
}

impl Widget {
    /// `example` is an object of its fields, from which the model learns them. `build` gets the fields
    /// that the model wrote, and gives the id of its outermost component, or what the model must mend.
    pub fn new(
        name: impl Into<String>,
        description: impl Into<String>,
        example: Value,
        build: impl Fn(&Value, &mut Parts) -> Result<String, String> + Send + Sync + 'static,
    ) -> Self {
        Self { name: name.into(), description: description.into(), example, build: Arc::new(build) }
    }
}

impl Default for Widgets {
    fn default() -> Self {
        let facts = json!([{ "label": "Departs", "value": "09:10" }]);
        let a_card = json!({ "title": "Line 4", "text": "On time", "facts": facts, "buttons": ["Book"] });
        let a_table =
            json!({ "title": "Stops", "columns": ["Place", "Time"], "rows": [["Harbour", "09:10"]] });
        let fields = json!([
            { "label": "Name", "type": "text", "required": true },
            { "label": "Size", "type": "choice", "options": ["Small", "Large"] },
        ]);
        let a_form = json!({ "title": "Order", "fields": fields, "submit": "Send" });
        Self(vec![
            Widget::new("text", "A paragraph", json!({ "text": "Two trains run today." }), paragraph),
            Widget::new("card", "One thing; only the title is required", a_card, card),
            Widget::new("table", "Rows of cells", a_table, table),
            Widget::new("form", format!("Asks for values; a field's type is {FIELD_TYPES}"), a_form, form),
        ])
    }
}

impl Widgets {
    /// Adds a widget, or replaces the one of its name.
    #[must_use]
    pub fn with(mut self, widget: Widget) -> Self {
        self.0.retain(|known| known.name != widget.name);
        self.0.push(widget);
        self
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|widget| widget.name.as_str())
    }

    pub(super) fn instructions(&self) -> String {
        let line = |widget: &Widget| {
            let mut example = Map::from_iter([("type".into(), widget.name.as_str().into())]);
            example.extend(widget.example.as_object().cloned().unwrap_or_default());
            format!("{}:\n{}\n", widget.description, json!({ "widgets": [example] }))
        };
        let lead = "Call show_widgets where a card, a table or a form serves the user better than text. \
                    A pressed button comes back as the user's next message. The widgets are these.\n";
        [lead.into()].into_iter().chain(self.0.iter().map(line)).collect()
    }

    /// Gives `{components, data}`, with the widgets in one column.
    pub(super) fn compile(&self, written: &Value) -> Result<Value, String> {
        let mut parts = Parts::default();
        let build = |(index, fields): (usize, &Value)| {
            let Some(widget) = self.0.iter().find(|widget| fields["type"] == *widget.name) else {
                let names = self.names().collect::<Vec<_>>().join(", ");
                return Err(format!("widget {} needs a \"type\", one of {names}", index + 1));
            };
            (widget.build)(fields, &mut parts)
                .map_err(|why| format!("widget {} ({}): {why}", index + 1, widget.name))
        };
        let children: Vec<_> =
            some(written, "widgets")?.iter().enumerate().map(build).collect::<Result<_, _>>()?;
        parts.components.push(json!({ "id": "root", "component": "Column", "children": children }));
        Ok(json!({ "components": parts.components, "data": parts.data }))
    }
}

impl Parts {
    /// Adds a component, and gives the id that it gets.
    pub fn add(&mut self, mut component: Value) -> String {
        let id = format!("c{}", self.components.len() + 1);
        if let Some(fields) = component.as_object_mut() {
            fields.insert("id".into(), id.as_str().into());
        }
        self.components.push(component);
        id
    }

    /// Adds a `Text` of a variant such as `body`, `h3` or `caption`.
    pub fn text(&mut self, variant: &str, text: &str) -> String {
        self.add(json!({ "component": "Text", "variant": variant, "text": text }))
    }

    /// Adds a `Card` that holds `children` in a column.
    pub fn card(&mut self, children: &[String]) -> String {
        let column = self.add(json!({ "component": "Column", "children": children }));
        self.add(json!({ "component": "Card", "child": column }))
    }

    /// Puts a value in the data model, and gives the binding to it.
    pub fn bind(&mut self, value: Value) -> Value {
        let key = format!("v{}", self.data.len() + 1);
        let binding = json!({ "path": format!("/{key}") });
        self.data.insert(key, value);
        binding
    }

    fn title(&mut self, fields: &Value) -> Vec<String> {
        words(fields, "title").ok().map(|title| self.text("h3", &title)).into_iter().collect()
    }
}

const FIELD_TYPES: &str = "text, longText, number, date, checkbox, choice or choices";

/// Small models write a number where a string belongs, which does no harm.
fn words(fields: &Value, name: &str) -> Result<String, String> {
    let text = Some(&fields[name]).filter(|value| !value.is_object() && !value.is_array()).map(to_text);
    text.filter(|text| !text.trim().is_empty()).ok_or_else(|| format!("\"{name}\" must be a string"))
}

fn any<'a>(list: &'a Value, name: &str) -> Result<&'a [Value], String> {
    if list.is_null() { Ok(&[]) } else { Ok(list.as_array().ok_or(format!("\"{name}\" must be a list"))?) }
}

fn some<'a>(list: &'a Value, name: &str) -> Result<&'a [Value], String> {
    any(list, name)
        .ok()
        .filter(|list| !list.is_empty())
        .ok_or(format!("\"{name}\" must be a list of one or more"))
}

fn paragraph(fields: &Value, parts: &mut Parts) -> Result<String, String> {
    Ok(parts.text("body", &words(fields, "text")?))
}

fn card(fields: &Value, parts: &mut Parts) -> Result<String, String> {
    let title = words(fields, "title")?;
    let mut children = parts.title(fields);
    children.extend(paragraph(fields, parts).ok());
    for fact in any(&fields["facts"], "facts")? {
        let pair =
            [parts.text("caption", &words(fact, "label")?), parts.text("body", &to_text(&fact["value"]))];
        children.push(parts.add(
            json!({ "component": "Row", "justify": "spaceBetween", "align": "center", "children": pair }),
        ));
    }
    let mut buttons = Vec::new();
    for button in any(&fields["buttons"], "buttons")? {
        let label = button.as_str().ok_or("each of \"buttons\" must be a string")?;
        let (child, context) = (parts.text("body", label), json!({ "card": title, "button": label }));
        let action = json!({ "event": { "name": "press", "context": context } });
        buttons.push(parts.add(json!({ "component": "Button", "child": child, "action": action })));
    }
    if !buttons.is_empty() {
        children.push(parts.add(json!({ "component": "Row", "children": buttons })));
    }
    Ok(parts.card(&children))
}

fn table(fields: &Value, parts: &mut Parts) -> Result<String, String> {
    let columns = some(&fields["columns"], "columns")?;
    let row = |parts: &mut Parts, variant: &str, cells: &[Value]| {
        let cell = |cell| {
            parts.add(json!({ "component": "Text", "variant": variant, "weight": 1, "text": to_text(cell) }))
        };
        let cells: Vec<_> = cells.iter().map(cell).collect();
        parts.add(json!({ "component": "Row", "children": cells }))
    };
    let mut children = parts.title(fields);
    children.extend([row(parts, "caption", columns), parts.add(json!({ "component": "Divider" }))]);
    for (index, cells) in any(&fields["rows"], "rows")?.iter().enumerate() {
        let Some(cells) = cells.as_array().filter(|cells| cells.len() == columns.len()) else {
            return Err(format!("row {} must be a list of {} cells", index + 1, columns.len()));
        };
        children.push(row(parts, "body", cells));
    }
    Ok(parts.card(&children))
}

fn form(fields: &Value, parts: &mut Parts) -> Result<String, String> {
    let (mut children, mut entered, mut checks) = (parts.title(fields), Map::new(), Vec::new());
    for field in some(&fields["fields"], "fields")? {
        let label = words(field, "label")?;
        let (mut input, blank) = input(field).map_err(|why| format!("field \"{label}\": {why}"))?;
        let value = parts.bind(blank);
        if field["required"] == true {
            let is_set = json!({ "call": "required", "args": { "value": value } });
            let condition = if field["type"] == "checkbox" { value.clone() } else { is_set };
            // The message needs no language of its own.
            checks.push(json!({ "condition": condition, "message": format!("{label} *") }));
        }
        input["label"] = if field["required"] == true { format!("{label} *") } else { label.clone() }.into();
        input["value"] = value.clone();
        children.push(parts.add(input));
        if entered.insert(label, value).is_some() {
            return Err("each field needs a label of its own".into());
        }
    }
    let child = parts.text("body", words(fields, "submit").as_deref().unwrap_or("OK"));
    let action = json!({ "event": { "name": "submit", "context": entered } });
    let button = json!({ "component": "Button", "variant": "primary", "child": child, "checks": checks, "action": action });
    let button = parts.add(button);
    children.push(parts.add(json!({ "component": "Row", "justify": "end", "children": [button] })));
    Ok(parts.card(&children))
}

/// The component for a field, and its value while it is blank.
fn input(field: &Value) -> Result<(Value, Value), String> {
    Ok(match field["type"].as_str().unwrap_or("text") {
        "text" => (json!({ "component": "TextField" }), "".into()),
        variant @ ("longText" | "number") => {
            (json!({ "component": "TextField", "variant": variant }), "".into())
        }
        "date" => (json!({ "component": "DateTimeInput", "enableDate": true }), "".into()),
        "checkbox" => (json!({ "component": "CheckBox" }), false.into()),
        kind @ ("choice" | "choices") => {
            let option = |option| json!({ "label": to_text(option), "value": to_text(option) });
            let options: Value = some(&field["options"], "options")?.iter().map(option).collect();
            let variant = if kind == "choice" { "mutuallyExclusive" } else { "multipleSelection" };
            (json!({ "component": "ChoicePicker", "variant": variant, "options": options }), json!([]))
        }
        _ => return Err(format!("\"type\" must be {FIELD_TYPES}")),
    })
}
