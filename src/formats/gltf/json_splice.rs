//! Writes changed JSON into its original text, so that spacing, key order, escapes and the spelling
//! of numbers survive wherever the value did.

use std::ops::Range;

use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::Value;
use serde_json::value::RawValue;

/// `text` must parse to `old`. The result parses to `new`.
pub fn splice(text: &str, old: &Value, new: &Value) -> String {
    let body = text.trim_ascii();
    let start = offset_in(text, body);
    let mut out = text[..start].to_owned();
    write_value(&mut out, body, old, new);
    out + &text[start + body.len()..]
}

fn write_value(out: &mut String, text: &str, old: &Value, new: &Value) {
    if old == new {
        return out.push_str(text);
    }
    match (children(text), old, new) {
        (Some(children), Value::Object(old), Value::Object(new)) => {
            let pair = |_, key: &str| Some((old.get(key)?, new.get(key)?));
            let added = new.iter().filter(|(key, _)| !old.contains_key(*key));
            let added = added.map(|(key, value)| format!("{}:{value}", Value::from(key.as_str())));
            write_children(out, text, &children, pair, added);
        }
        (Some(children), Value::Array(old), Value::Array(new)) => {
            let pair = |position, _: &str| Some((old.get(position)?, new.get(position)?));
            let added = new.iter().skip(old.len()).map(Value::to_string);
            write_children(out, text, &children, pair, added);
        }
        _ => out.push_str(&new.to_string()),
    }
}

/// A member of an object or an item of an array, with its place in the text.
struct Child {
    key: String,
    /// The spacing and key between the comma before and the value.
    lead: Range<usize>,
    value: Range<usize>,
    /// JSON readers take the last of two equal keys, so only that one is rewritten.
    shadowed: bool,
}

/// `pair` gives the old and new value of the child at a position or key, or `None` if it is gone.
fn write_children<'v>(
    out: &mut String,
    text: &str,
    children: &[Child],
    pair: impl Fn(usize, &str) -> Option<(&'v Value, &'v Value)>,
    added: impl Iterator<Item = String>,
) {
    out.push_str(&text[..1]);
    let mut separator = "";
    let mut previous_end = 1;
    for (position, child) in children.iter().enumerate() {
        if let Some((old, new)) = pair(position, &child.key) {
            if !separator.is_empty() {
                out.push_str(&text[previous_end..child.lead.start]);
            }
            out.push_str(&text[child.lead.clone()]);
            let new = if child.shadowed { old } else { new };
            write_value(out, &text[child.value.clone()], old, new);
            separator = ",";
        }
        previous_end = child.value.end;
    }
    let last_lead = children
        .last()
        .map_or("", |child| &text[child.lead.clone()]);
    let indent = &last_lead[..last_lead.len() - last_lead.trim_ascii_start().len()];
    for item in added {
        out.extend([separator, indent, &item]);
        separator = ",";
    }
    out.push_str(&text[previous_end..]);
}

fn children(text: &str) -> Option<Vec<Child>> {
    let is_object = text.starts_with('{');
    let raw: Vec<(String, &RawValue)> = if is_object {
        serde_json::Deserializer::from_str(text)
            .deserialize_map(Members)
            .ok()?
    } else {
        serde_json::from_str::<Vec<&RawValue>>(text)
            .ok()?
            .into_iter()
            .map(|item| (String::new(), item))
            .collect()
    };
    let last_of: rustc_hash::FxHashMap<&str, usize> = raw
        .iter()
        .enumerate()
        .map(|(position, (key, _))| (key.as_str(), position))
        .collect();
    let mut children: Vec<Child> = Vec::with_capacity(raw.len());
    for (position, (key, item)) in raw.iter().enumerate() {
        let start = offset_in(text, item.get());
        let after_comma = match children.last() {
            Some(previous) => previous.value.end + text[previous.value.end..].find(',')? + 1,
            None => 1,
        };
        let shadowed = is_object && last_of[key.as_str()] != position;
        children.push(Child {
            key: key.clone(),
            lead: after_comma..start,
            value: start..start + item.get().len(),
            shadowed,
        });
    }
    Some(children)
}

fn offset_in(whole: &str, part: &str) -> usize {
    part.as_ptr().addr() - whole.as_ptr().addr()
}

/// Reads an object's members in their order, and keeps those whose keys repeat.
struct Members;

impl<'de> Visitor<'de> for Members {
    type Value = Vec<(String, &'de RawValue)>;

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;
    use crate::model::fixtures::seeded;

    fn spliced(text: &str, change: impl FnOnce(&mut Value)) -> String {
        let old: Value = serde_json::from_str(text).unwrap();
        let mut new = old.clone();
        change(&mut new);
        splice(text, &old, &new)
    }

    #[test]
    fn only_the_changed_number_is_respelled() {
        let text = concat!(
            "{ \"z\\u0041\" : 1.50E+0 ,\r\n",
            "  \"max\": [ 1.000, 2e0 ], \"big\": 123456789012345678901234 }\n"
        );
        assert_eq!(
            spliced(text, |json| json["max"][1] = json!(0.25)),
            text.replace("2e0", "0.25")
        );
    }

    #[test]
    fn members_come_and_go_with_the_files_indentation() {
        let changed = spliced("{\n  \"a\": 1,\n  \"b\": [1, 2]\n}", |json| {
            json.as_object_mut().unwrap().shift_remove("a");
            json["b"] = json!([1]);
            json["c"] = json!(true);
        });
        assert_eq!(changed, "{\n  \"b\": [1],\n  \"c\":true\n}");
    }

    #[test]
    fn the_last_of_two_equal_keys_is_the_one_changed() {
        assert_eq!(
            spliced(r#"{"a":[5,6],"a":[1]}"#, |json| json["a"][0] = json!(2)),
            r#"{"a":[5,6],"a":[2]}"#
        );
    }

    fn any_json() -> impl Strategy<Value = Value> {
        let leaf = prop_oneof![
            (0..3).prop_map(Value::from),
            "[,\"{]{0,2}".prop_map(Value::from)
        ];
        leaf.prop_recursive(3, 24, 4, |inner| {
            prop_oneof![
                prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
                prop::collection::vec(("[ab,]", inner), 0..4).prop_map(Value::from_iter),
            ]
        })
    }

    proptest! {
        #![proptest_config(seeded(1000))]
        #[test]
        fn the_result_parses_to_the_new_value(old in any_json(), new in any_json()) {
            let text = splice(&format!("{old:#}"), &old, &new);
            prop_assert_eq!(serde_json::from_str::<Value>(&text).unwrap(), new);
        }
    }
}
