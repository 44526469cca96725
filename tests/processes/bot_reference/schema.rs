//! The part of TypeScript's type syntax in which `docs/bot.md` is written, read as a schema for JSON.

use std::collections::{BTreeMap, BTreeSet};
use std::iter::Peekable;

use serde_json::{Map, Value, json};

pub enum Shape {
    /// A type of the page, or `number`, `string`, `boolean` or `null`.
    Named(String),
    Word(String),
    List(Box<Shape>),
    Tuple(Vec<Shape>),
    Record(Vec<Field>),
    Union(Vec<Shape>),
}

pub struct Field {
    name: String,
    is_optional: bool,
    shape: Shape,
}

pub struct Schema(pub BTreeMap<String, Shape>);

type Tokens = Peekable<std::vec::IntoIter<String>>;

impl Schema {
    pub fn of_page(page: &str) -> Self {
        let blocks = page.split("```ts").skip(1).filter_map(|rest| rest.split("```").next());
        let mut code: String =
            blocks.flat_map(str::lines).flat_map(|line| [line.split("//").next().unwrap(), " "]).collect();
        for sign in ["{", "}", "(", ")", "[", "]", "|", ",", ":", "?", "="] {
            code = code.replace(sign, &format!(" {sign} "));
        }
        let mut tokens = code.split_whitespace().map(str::to_owned).collect::<Vec<_>>().into_iter().peekable();
        let mut types = BTreeMap::new();
        while tokens.peek().is_some() {
            expect(&mut tokens, "type");
            let name = tokens.next().unwrap();
            expect(&mut tokens, "=");
            assert!(types.insert(name.clone(), union(&mut tokens)).is_none(), "{name} is defined twice");
        }
        Self(types)
    }

    /// If the value fits, this gives the names of the types and the fields that it had.
    pub fn check(&self, shape: &Shape, value: &Value) -> Result<BTreeSet<String>, String> {
        let mut seen = BTreeSet::new();
        match (shape, value) {
            (Shape::Named(name), _) if let Some(shape) = self.0.get(name) => {
                seen = self.check(shape, value).map_err(|why| format!("{name}: {why}"))?;
                seen.insert(name.clone());
            }
            (Shape::Named(name), Value::Number(_)) if name == "number" => {}
            (Shape::Named(name), Value::String(_)) if name == "string" => {}
            (Shape::Named(name), Value::Bool(_)) if name == "boolean" => {}
            (Shape::Named(name), Value::Null) if name == "null" => {}
            (Shape::Word(word), Value::String(text)) if word == text => {}
            (Shape::List(shape), Value::Array(items)) => {
                for item in items {
                    seen.extend(self.check(shape, item)?);
                }
            }
            (Shape::Tuple(shapes), Value::Array(items)) if shapes.len() == items.len() => {
                for (shape, item) in shapes.iter().zip(items) {
                    seen.extend(self.check(shape, item)?);
                }
            }
            (Shape::Record(fields), Value::Object(found)) => {
                for Field { name, is_optional, shape } in fields {
                    let Some(value) = found.get(name) else {
                        if *is_optional { continue } else { return Err(format!("`{name}` is missing")) }
                    };
                    let within = self.check(shape, value).map_err(|why| format!("`{name}`: {why}"))?;
                    seen.extend(within.into_iter().chain(has_content(value).then(|| name.clone())));
                }
                if let Some(name) = found.keys().find(|&name| fields.iter().all(|field| field.name != *name)) {
                    return Err(format!("`{name}` is not documented"));
                }
            }
            (Shape::Union(shapes), _) => {
                let (mut deepest, depth) =
                    (String::new(), |why: &str| (why.matches('`').count(), why.ends_with("ted")));
                for shape in shapes {
                    match self.check(shape, value) {
                        Ok(seen) => return Ok(seen),
                        Err(why) if depth(&why) >= depth(&deepest) => deepest = why,
                        Err(_) => {}
                    }
                }
                return Err(deepest);
            }
            _ => return Err(format!("{value} does not fit")),
        }
        Ok(seen)
    }

    /// Values that between them use every alternative of the shape, with every optional field.
    pub fn samples(&self, shape: &Shape) -> Vec<Value> {
        match shape {
            Shape::Named(name) => match name.as_str() {
                "number" => vec![json!(1)],
                "string" => vec![json!("text")],
                "boolean" => vec![json!(true)],
                "null" => vec![Value::Null],
                _ => self.samples(&self.0[name]),
            },
            Shape::Word(word) => vec![json!(word)],
            // Some lists always hold three.
            Shape::List(shape) => self.samples(shape).into_iter().map(|item| json!([item, item, item])).collect(),
            Shape::Tuple(shapes) => self.rows(shapes.iter()).into_iter().map(Value::Array).collect(),
            Shape::Record(fields) => {
                let record =
                    |row: Vec<Value>| fields.iter().map(|field| field.name.clone()).zip(row).collect::<Map<_, _>>();
                self.rows(fields.iter().map(|field| &field.shape)).into_iter().map(record).map(Value::Object).collect()
            }
            Shape::Union(shapes) => shapes.iter().flat_map(|shape| self.samples(shape)).collect(),
        }
    }

    fn rows<'a>(&self, shapes: impl Iterator<Item = &'a Shape>) -> Vec<Vec<Value>> {
        let columns: Vec<_> = shapes.map(|shape| self.samples(shape)).collect();
        let rows = 0..columns.iter().map(Vec::len).max().unwrap();
        rows.map(|row| columns.iter().map(|column| column[row % column.len()].clone()).collect()).collect()
    }
}

impl Shape {
    pub fn field_names(&self) -> Vec<&str> {
        let Self::Record(fields) = self else { panic!("the shape is no record") };
        fields.iter().map(|field| field.name.as_str()).collect()
    }
}

fn has_content(value: &Value) -> bool {
    !value.is_null() && *value != json!([])
}

fn take(tokens: &mut Tokens, wanted: &str) -> bool {
    tokens.next_if(|token| token == wanted).is_some()
}

#[track_caller]
fn expect(tokens: &mut Tokens, wanted: &str) {
    assert!(take(tokens, wanted), "expected {wanted} before {:?}", tokens.take(8).collect::<Vec<_>>());
}

fn union(tokens: &mut Tokens) -> Shape {
    take(tokens, "|");
    let mut shapes = vec![alternative(tokens)];
    while take(tokens, "|") {
        shapes.push(alternative(tokens));
    }
    if shapes.len() == 1 { shapes.remove(0) } else { Shape::Union(shapes) }
}

fn alternative(tokens: &mut Tokens) -> Shape {
    let mut shape = match tokens.next().unwrap().as_str() {
        "(" => separated(tokens, ")", union).remove(0),
        "[" => Shape::Tuple(separated(tokens, "]", union)),
        "{" => Shape::Record(separated(tokens, "}", field)),
        word if word.starts_with('"') => Shape::Word(word.trim_matches('"').to_owned()),
        name => Shape::Named(name.to_owned()),
    };
    while take(tokens, "[") {
        expect(tokens, "]");
        shape = Shape::List(shape.into());
    }
    shape
}

fn field(tokens: &mut Tokens) -> Field {
    let (name, is_optional) = (tokens.next().unwrap(), take(tokens, "?"));
    expect(tokens, ":");
    Field { name, is_optional, shape: union(tokens) }
}

fn separated<T>(tokens: &mut Tokens, end: &str, item: fn(&mut Tokens) -> T) -> Vec<T> {
    let mut items = Vec::new();
    while !take(tokens, end) {
        items.push(item(tokens));
        take(tokens, ",");
    }
    items
}
