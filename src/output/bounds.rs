//! Keeps JSON within a size. Only ever applied after masking, so that no secret is cut in two.

use serde_json::Value;

/// Calls `visit` on every string.
pub fn for_each_string(value: &mut Value, visit: &mut dyn FnMut(&mut String)) {
    match value {
        Value::String(text) => visit(text),
        Value::Array(items) => items.iter_mut().for_each(|item| for_each_string(item, visit)),
        Value::Object(fields) => {
            fields.values_mut().for_each(|field| for_each_string(field, visit))
        }
        _ => {}
    }
}

/// Cuts the middle out of each string longer than `most` bytes, as a traceback ends with its cause.
/// True if any was cut.
pub fn clip_strings(value: &mut Value, most: usize) -> bool {
    let mut was_cut = false;
    for_each_string(value, &mut |text| {
        if text.len() > most {
            let cut =
                text.floor_char_boundary(most / 2)..text.ceil_char_boundary(text.len() - most / 2);
            text.replace_range(cut.clone(), &format!(" [… {} bytes cut …] ", cut.len()));
            was_cut = true;
        }
    });
    was_cut
}

fn size(value: &Value) -> usize {
    value.to_string().len()
}

/// The list to shorten: the largest, or one within it if that is most of it.
fn heaviest_list(value: &mut Value) -> Option<&mut Vec<Value>> {
    let whole = size(value);
    match value {
        Value::Array(items) => match items
            .iter()
            .position(|item| size(item) * 2 > whole)
            .filter(|&at| has_list(&items[at]))
        {
            Some(at) => heaviest_list(&mut items[at]),
            None => Some(items).filter(|items| !items.is_empty()),
        },
        Value::Object(fields) => heaviest_list(
            fields.values_mut().filter(|field| has_list(field)).max_by_key(|field| size(field))?,
        ),
        _ => None,
    }
}

fn has_list(value: &Value) -> bool {
    value.as_array().is_some_and(|items| !items.is_empty())
        || value.as_object().is_some_and(|fields| fields.values().any(has_list))
}

/// Shortens lists until `value` takes at most `most` bytes. True if it had to.
pub fn fit(value: &mut Value, most: usize, keep_ends: bool) -> bool {
    let mut was_cut = false;
    while size(value) > most
        && let Some(list) = heaviest_list(value)
    {
        let dropped = list.len().div_ceil(3);
        list.drain(if keep_ends { 0..dropped } else { list.len() - dropped..list.len() });
        was_cut = true;
    }
    was_cut
}
