#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| puzzlefuzz::fuzzing::guess(bytes).unwrap());
