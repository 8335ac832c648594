//! `pose` against positions from other programs.

use super::*;

fn assert_matches(expected: &str, flags: &str, least_files: usize) {
    let expected = read_json(&corpus("expected").join(expected));
    let files = expected.as_object().unwrap();
    assert!(files.len() >= least_files);
    for (file, case) in files
        .iter()
        .flat_map(|(file, cases)| list(cases).iter().map(move |case| (file, case)))
    {
        let moment = if case["clip"].is_null() {
            String::new()
        } else {
            format!("--clip {} --time {}", case["clip"], case["time"])
        };
        let posed = rigscope(
            &format!("pose {{}} --json {moment} {flags}"),
            &[&corpus(file)],
        )
        .exits(0)
        .json();
        for point in list(&case["points"]) {
            let primitive = list(&posed["primitives"])
                .iter()
                .find(|each| each["node"] == point[0] && each["primitive"] == point[1]);
            let found = &primitive.unwrap()["positions"][point[2].as_u64().unwrap() as usize];
            assert!(
                distance(list(found), &list(point)[3..]) <= 1e-4 * case["size"].as_f64().unwrap(),
                "{file} {moment}: {found} for {point}"
            );
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn linear_blending_follows_the_specification() {
    assert_matches("lbs.json", "", 70);
}

#[test]
#[ignore = "needs the corpus"]
fn dual_quaternions_match_blender() {
    assert_matches("dqs.json", "--method dqs", 3);
}

#[test]
#[ignore = "needs the corpus"]
fn the_three_js_profile_matches_three_js() {
    assert_matches("three-js.json", "--engine threejs", 2);
}
