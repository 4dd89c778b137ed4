#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| puzzlefuzz::selftest::format_text(bytes).unwrap());
