#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| puzzlefuzz::fuzzing::mutate(bytes).unwrap());
