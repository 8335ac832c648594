//! The fuzzing target: opens any bytes as a model, poses it and saves it.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let folder = tempfile::tempdir().expect("a temporary folder");
    rigscope::fuzzing::exercise(bytes, folder.path());
});
