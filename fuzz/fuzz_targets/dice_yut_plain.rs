#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| puzzlefuzz::selftest::dice_yut_plain(bytes).unwrap());
