//! Forgiving look-ups in glTF's JSON. A part is typed only when it is needed, so that one malformed
//! part cannot stop the rest from opening.

use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::formats::ReadResult;
use crate::formats::error::JsonError;

pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub fn members(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

/// glTF lets an integer be written as `3.0` or `1e2`.
pub fn index(value: &Value) -> Option<usize> {
    let whole = || {
        value
            .as_f64()
            .filter(|number| *number >= 0.0 && number.fract() == 0.0)
            .map(|number| number as u64)
    };
    value
        .as_u64()
        .or_else(whole)
        .map(|number| usize::try_from(number).unwrap_or(usize::MAX))
}

pub fn number(value: &Value) -> Option<f32> {
    value
        .as_f64()
        .map(|number| number as f32)
        .filter(|number| number.is_finite())
}

pub fn numbers<const N: usize>(value: &Value) -> Option<[f32; N]> {
    list(value)
        .iter()
        .map(number)
        .collect::<Option<Vec<_>>>()?
        .try_into()
        .ok()
}

pub fn name(value: &Value) -> String {
    value["name"].as_str().unwrap_or_default().to_owned()
}

/// A label for messages, such as `mesh 2 "Body"`.
pub fn describe(kind: &str, position: usize, value: &Value) -> String {
    match value["name"].as_str().filter(|name| !name.is_empty()) {
        Some(name) => format!("{kind} {position} \"{name}\""),
        None => format!("{kind} {position}"),
    }
}

/// Reads `value` as one of the `gltf` crate's types.
pub fn typed<T: DeserializeOwned>(value: &Value) -> ReadResult<T> {
    serde_json::from_value(core_fields(value))
        .map_err(|error| JsonError::WrongShape(Arc::new(error)).into())
}

/// A copy with whole numbers as integers, and without the members that must not fail a parse.
fn core_fields(value: &Value) -> Value {
    match value {
        Value::Number(_) => index(value)
            .filter(|&whole| whole < usize::MAX)
            .map_or_else(|| value.clone(), Value::from),
        Value::Array(items) => items.iter().map(core_fields).collect(),
        Value::Object(fields) => {
            let core = fields
                .iter()
                .filter(|(key, _)| !matches!(key.as_str(), "name" | "extras" | "extensions"));
            Value::Object(
                core.map(|(key, field)| (key.clone(), core_fields(field)))
                    .collect(),
            )
        }
        _ => value.clone(),
    }
}

/// Visits every object outside `extras`, which belong to the user and mean nothing to glTF.
pub fn for_each_object(value: &mut Value, visit: &mut impl FnMut(&mut Map<String, Value>)) {
    match value {
        Value::Array(items) => {
            for item in items {
                for_each_object(item, visit);
            }
        }
        Value::Object(fields) => {
            visit(fields);
            for (key, field) in fields {
                if key != "extras" {
                    for_each_object(field, visit);
                }
            }
        }
        _ => {}
    }
}

/// What lies at a path of keys, in which `*` stands for every item or member.
pub fn all_at<'a>(root: &'a Value, path: &str) -> Vec<&'a Value> {
    let step = |values: Vec<&'a Value>, key: &str| {
        let inner = values.into_iter().flat_map(|value| match key {
            "*" => list(value)
                .iter()
                .chain(members(value).map(|(_, field)| field))
                .collect(),
            key => Vec::from_iter(value.get(key)),
        });
        inner.collect()
    };
    path.split('/').fold(vec![root], step)
}

/// Visits what lies at a path of the kind that [`all_at`] takes.
pub fn for_each_at(value: &mut Value, path: &str, visit: &mut impl FnMut(&mut Value)) {
    if path.is_empty() {
        return visit(value);
    }
    let (key, rest) = path.split_once('/').unwrap_or((path, ""));
    let inner: Vec<&mut Value> = match (value, key) {
        (Value::Array(items), "*") => items.iter_mut().collect(),
        (Value::Object(fields), "*") => fields.values_mut().collect(),
        (other, key) => other.get_mut(key).into_iter().collect(),
    };
    for each in inner {
        for_each_at(each, rest, visit);
    }
}

/// Changes the indices at such a path. One that stays keeps its spelling.
pub fn renumber(root: &mut Value, path: &str, new_index: impl Fn(usize) -> usize) {
    for_each_at(root, path, &mut |reference| {
        let Some(old) = index(reference) else {
            return;
        };
        let new = new_index(old);
        if new != old {
            *reference = new.into();
        }
    });
}

/// Removes a member and keeps the order of the others.
pub fn remove(object: &mut Value, key: &str) -> Option<Value> {
    object.as_object_mut()?.shift_remove(key)
}

/// Appends to the array at `key`, making it if need be, and returns the new index.
pub fn push(object: &mut Value, key: &str, item: Value) -> usize {
    match &mut object[key] {
        Value::Array(items) => {
            items.push(item);
            items.len() - 1
        }
        other => {
            *other = Value::Array(vec![item]);
            0
        }
    }
}

/// Removes one extension of an object, and `extensions` itself if that leaves it empty.
pub fn remove_extension(holder: &mut Value, name: &str) {
    let Some(extensions) = holder.get_mut("extensions") else {
        return;
    };
    remove(extensions, name);
    if members(extensions).next().is_none() {
        remove(holder, "extensions");
    }
}

/// Takes an extension out of one of the root's two lists of them.
pub fn unlist_extension(root: &mut Value, list_key: &str, name: &str) {
    if let Some(Value::Array(names)) = root.get_mut(list_key) {
        names.retain(|each| each != name);
        if names.is_empty() {
            remove(root, list_key);
        }
    }
}

/// Takes an extension that the file no longer uses out of both lists.
pub fn forget_extension(root: &mut Value, name: &str) {
    unlist_extension(root, "extensionsUsed", name);
    unlist_extension(root, "extensionsRequired", name);
}

/// An unchanged name keeps the file's spelling, and an empty one is left out.
pub fn set_name(holder: &mut Value, new: &str) {
    if name(holder) != new {
        set(holder, "name", (!new.is_empty()).then(|| new.into()));
    }
}

/// `None` removes the member. Whatever stood in the holder's place, it is an object afterwards.
pub fn set(holder: &mut Value, key: &str, value: Option<Value>) {
    if !holder.is_object() {
        *holder = Value::Object(Map::new());
    }
    if let Some(value) = value {
        holder[key] = value;
    } else {
        remove(holder, key);
    }
}

/// glTF forbids an empty list, so that removes the member.
pub fn set_list(holder: &mut Value, key: &str, items: Vec<impl Into<Value>>) {
    set(holder, key, (!items.is_empty()).then(|| items.into()));
}

/// Entry `at` of a top-level array. One just past its end is added.
pub fn entry_mut<'a>(root: &'a mut Value, key: &str, at: usize) -> &'a mut Value {
    if at >= list(&root[key]).len() {
        push(root, key, Value::Object(Map::new()));
    }
    &mut root[key][at]
}

pub fn use_extension(root: &mut Value, name: &str) {
    let used = list(&root["extensionsUsed"]);
    if !used.iter().any(|each| each == name) {
        push(root, "extensionsUsed", name.into());
    }
}
