//! Numbers and names as they stand in a sentence.

/// A number with a comma between thousands.
pub fn grouped(number: usize) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// A number and the noun that agrees with it.
pub fn counted(number: usize, singular: &str, plural: &str) -> String {
    format!(
        "{} {}",
        grouped(number),
        if number == 1 { singular } else { plural }
    )
}

pub fn count_vertices(number: usize) -> String {
    counted(number, "vertex", "vertices")
}

/// The first few names, and how many more there are.
pub fn listed<'a>(names: impl ExactSizeIterator<Item = &'a str>) -> String {
    const SHOWN: usize = 3;
    let more = names.len().saturating_sub(SHOWN);
    let mut shown: Vec<String> = names.take(SHOWN).map(str::to_owned).collect();
    if more > 0 {
        shown.push(format!("{} more", grouped(more)));
    }
    match shown.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => shown.concat(),
    }
}

/// The words and numbers of a name, in lower case: `LeftHand_01` has `left`, `hand` and `01`.
pub fn words_of(name: &str) -> Vec<String> {
    let letters: Vec<char> = name.chars().collect();
    let mut words: Vec<String> = Vec::new();
    for (at, letter) in letters.iter().enumerate() {
        if !letter.is_alphanumeric() {
            continue;
        }
        match words.last_mut() {
            Some(word) if continues_word(&letters, at) => word.extend(letter.to_lowercase()),
            _ => words.push(letter.to_lowercase().collect()),
        }
    }
    words
}

/// Whether the letter or digit at this place belongs to the same word as the one before it.
fn continues_word(letters: &[char], at: usize) -> bool {
    let Some(before) = letters[..at].last() else {
        return false;
    };
    let letter = letters[at];
    // In `LArm`, the second capital starts a word.
    let precedes_lower_case = letters.get(at + 1).is_some_and(|next| next.is_lowercase());
    let starts_word = letter.is_uppercase() && (before.is_lowercase() || precedes_lower_case);
    before.is_alphanumeric() && before.is_numeric() == letter.is_numeric() && !starts_word
}

/// A distance to two or three figures. glTF's unit is the metre.
pub fn length_text(metres: f32) -> String {
    match metres * 1000.0 {
        0.0 => "0 mm".to_owned(),
        ..0.01 => "under 0.01 mm".to_owned(),
        mm @ ..1.0 => format!("{mm:.2} mm"),
        mm @ ..10.0 => format!("{mm:.1} mm"),
        mm @ ..1000.0 => format!("{mm:.0} mm"),
        ..1e5 => format!("{metres:.2} m"),
        ..1e9 => format!("{metres:.0} m"),
        _ => format!("{metres:.1e} m"),
    }
}

/// A size in bytes, to two or three figures.
pub fn bytes_text(bytes: usize) -> String {
    match bytes as f64 {
        ..1e3 => format!("{bytes} B"),
        size @ ..1e4 => format!("{:.1} kB", size / 1e3),
        size @ ..1e6 => format!("{:.0} kB", size / 1e3),
        size => format!("{:.1} MB", size / 1e6),
    }
}

/// A place in metres, to the millimetre, as a flag takes it.
pub fn place_text(place: [f32; 3]) -> String {
    // Adding zero turns -0 into 0.
    place
        .map(|metres| ((metres * 1000.0).round() / 1000.0 + 0.0).to_string())
        .join(",")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_read_as_a_person_would_write_them() {
        assert_eq!(
            [1, 1_002_030].map(count_vertices),
            ["1 vertex", "1,002,030 vertices"]
        );
        assert_eq!(
            [1e-7, 0.0042, 0.0842, 2.5].map(length_text),
            ["under 0.01 mm", "4.2 mm", "84 mm", "2.50 m"]
        );
    }
}
