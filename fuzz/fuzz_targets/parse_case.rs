#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| puzzlefuzz::fuzzing::parse_case(bytes).unwrap());
