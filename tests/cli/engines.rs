//! The engine profiles against what the engines drew, and `fix --engine`.

use super::*;

#[test]
#[ignore = "needs the corpus"]
fn pose_and_explain_put_every_point_within_a_millimetre_of_where_four_engines_drew_it() {
    let drawn = read_json(&corpus("engines/drawn.json"));
    let mut compared = 0;
    let mut worst = 0f64;
    for (file, case) in drawn.as_object().unwrap() {
        let path = corpus("engines").join(file);
        for pose in list(&case["poses"]) {
            let moment = if pose["clip"].is_null() {
                String::new()
            } else {
                format!("--clip {} --time {}", pose["clip"], pose["time"])
            };
            let flags = format!(
                "--json --engine {} {moment}",
                pose["engine"].as_str().unwrap()
            );
            let posed = rigscope(&format!("pose {{}} {flags}"), &[&path])
                .exits(0)
                .json();
            for (row, expected) in list(&pose["points"]).iter().enumerate() {
                let found = &posed["primitives"][0]["positions"][3 * row];
                let explained = rigscope(
                    &format!("explain {{}} --vertex {} {flags}", 3 * row),
                    &[&path],
                )
                .exits(0)
                .json();
                if expected.is_null() {
                    assert!(
                        found.is_null() && explained["result"][0].is_null(),
                        "{file} {flags}: row {row} is drawn"
                    );
                    assert_ne!(explained["blame"], "nothing", "{file} {flags}: row {row}");
                } else {
                    let off = distance(list(found), list(expected))
                        .max(distance(list(&explained["result"]), list(expected)));
                    assert!(
                        off <= 1e-3,
                        "{file} {flags}: row {row} is at {found}, not {expected}"
                    );
                    worst = worst.max(off);
                }
                compared += 1;
            }
        }
    }
    println!("{compared} points, {:.4} mm off at worst", worst * 1000.0);
    assert!(compared > 350);
}

#[test]
#[ignore = "needs the corpus"]
fn the_robots_bad_sums_do_damage_only_in_an_engine_that_does_not_normalize() {
    let damage = |engine: &str| {
        let report = rigscope(
            &format!("check {{}} --json --engine {engine}"),
            &[&corpus("characters/robot-expressive.glb")],
        )
        .exits(1)
        .json();
        let sums = list(&report["files"][0]["findings"])
            .iter()
            .filter(|finding| finding["code"] == "weight-sum");
        (
            sums.map(|finding| finding["damage_mm"].as_f64().unwrap())
                .fold(0.0, f64::max),
            report["files"][0]["summary"].to_string(),
        )
    };
    let three = damage("threejs");
    let bevy = damage("bevy");
    assert!(
        three.0 == 0.0 && three.1.contains("Plays correctly in three.js"),
        "{three:?}"
    );
    assert!(
        bevy.0 > 4000.0 && bevy.1.contains("Needs repair for Bevy"),
        "{bevy:?}"
    );
}

#[test]
#[ignore = "needs the corpus"]
fn twelve_influences_are_a_note_until_an_engine_is_named_and_then_fitted_to_it() {
    let file = corpus("reports/twelve-influences.glb");
    let folder = tempfile::tempdir().unwrap();
    let plain = rigscope("check {} --fail-on warning --notes", &[&file])
        .exits(0)
        .text();
    assert!(
        plain.contains(": Fine: no errors") && plain.contains("most engines read only 4 or 8"),
        "{plain}"
    );
    rigscope("check {} --fail-on warning --engine bevy", &[&file]).exits(1);
    let out = folder.path().join("bevy.glb");
    let report = rigscope("fix {} -o {} --engine bevy --json", &[&file, &out])
        .exits(0)
        .json();
    assert_eq!(
        (
            &report["repaired"][0]["code"],
            &report["repaired"][0]["judgement"]
        ),
        (&"influence-limit".into(), &true.into())
    );
    assert!(
        report["limit"]["fit"]["worst_mm"].as_f64().unwrap() < 3.0,
        "{}",
        report["limit"]
    );
    rigscope("check {} --fail-on warning --engine bevy", &[&out]).exits(0);
    gltf::Gltf::from_slice(&std::fs::read(out).unwrap()).unwrap();
}

#[test]
#[ignore = "needs the corpus"]
fn a_fit_leaves_the_worst_vertex_within_a_tenth_of_where_the_largest_weights_do() {
    for file in [
        "characters/mannequin.glb",
        "characters/fox.glb",
        "characters/stag.gltf",
        "characters/cesium-man.glb",
        "derived/horse-8-influences.glb",
    ] {
        for limit in 1..=3 {
            let report = rigscope(
                &format!("fix {{}} --dry-run --force --json --limit {limit}"),
                &[&corpus(file)],
            )
            .exits(0)
            .json();
            let [fit, top] =
                ["fit", "top"].map(|method| report["limit"][method]["worst_mm"].as_f64().unwrap());
            assert!(fit <= 1.1 * top, "{file} at {limit}: {fit} against {top}");
        }
    }
}
