//! Tells the bones of a face, which part skin on purpose, by their names.

const FACE_WORDS: [&str; 12] = [
    "jaw", "lip", "lid", "eye", "mouth", "chin", "tongue", "teeth", "beak", "顎", "目", "口",
];

/// What may stand before one of those in a name without capitals or separators.
const SIDE_PREFIXES: [&str; 8] = ["upper", "lower", "left", "right", "l", "r", "top", "bottom"];

/// Whether a word of the name starts as a part of the face does: `UpperLip` and `lid.L`, but not
/// `Flipper`.
pub fn names_the_face(name: &str) -> bool {
    let letters: Vec<char> = name.chars().collect();
    let is_one_word = |first: &char, next: &char| {
        first.is_ascii_alphabetic()
            && next.is_ascii_alphabetic()
            && !(first.is_lowercase() && next.is_uppercase())
    };
    letters
        .chunk_by(is_one_word)
        .map(|word| String::from_iter(word).to_lowercase())
        .any(|word| {
            let without_prefix = SIDE_PREFIXES
                .iter()
                .filter_map(|place| word.strip_prefix(place));
            without_prefix
                .chain([&word[..]])
                .any(|rest| FACE_WORDS.iter().any(|part| rest.starts_with(part)))
        })
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_whole_words_name_the_face() {
        let facial = [
            "DEF-jaw",
            "UpperLip_L",
            "lowerlip",
            "LEye",
            "lid.T.L",
            "J_EYELID",
            "右目",
        ];
        assert_eq!(facial.map(super::names_the_face), [true; 7]);
        assert_eq!(
            ["Machine_Arm", "Flipper", "Slider", "Collider"].map(super::names_the_face),
            [false; 4]
        );
    }
}
