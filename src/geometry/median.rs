//! The middle one of some measurements, which a few wild ones do not move.

/// Of an even number of values, it returns the greater of the two in the middle.
pub fn median(mut values: Vec<f32>) -> Option<f32> {
    if values.is_empty() {
        return None;
    }
    let middle = values.len() / 2;
    Some(*values.select_nth_unstable_by(middle, f32::total_cmp).1)
}
