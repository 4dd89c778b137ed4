#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| puzzlefuzz::fuzzing::read_package(bytes).unwrap());
