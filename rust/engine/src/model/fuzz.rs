//! Damaged input for the tests of parsers. It is seeded, and `./dev fuzz` only has it go on for longer.

use std::env;
use std::panic::{self, AssertUnwindSafe};
use std::time::{Duration, Instant};

use fastrand::Rng;

const USUAL_CASES: u64 = 1500;

/// What parsers stumble over.
const TOKENS: &[&str] = &[
    "\n",
    "\r\n",
    "\0",
    " ",
    "\"",
    "'",
    "\\",
    "/*",
    "*/",
    "//",
    "(",
    ")",
    "<",
    ">",
    "[",
    "]",
    ",",
    ":",
    ".",
    "*",
    "#",
    "é",
    "\u{1F600}",
    "0",
    "-1",
    "4294967296",
    "18446744073709551615",
    "99999999999999999999999",
];

/// Calls `check` with samples that have been cut, spliced and scribbled on, and prints the one that it panics at.
pub fn bytes(samples: &[impl AsRef<[u8]>], check: impl Fn(&[u8])) {
    let seconds = env::var("FERRULE_FUZZ_SECONDS").map_or(0, |text| text.parse().expect("a number of seconds"));
    let end = Instant::now() + Duration::from_secs(seconds);
    for seed in (0..).take_while(|seed| *seed < USUAL_CASES || Instant::now() < end) {
        let mut random = Rng::with_seed(seed);
        let mut input = samples[random.usize(..samples.len())].as_ref().to_vec();
        for _ in 0..random.usize(1..6) {
            damage(&mut input, samples[random.usize(..samples.len())].as_ref(), &mut random);
        }
        if let Err(panic) = panic::catch_unwind(AssertUnwindSafe(|| check(&input))) {
            eprintln!("Seed {seed} made: {}", input.escape_ascii());
            panic::resume_unwind(panic);
        }
    }
}

pub fn text(samples: &[&str], check: impl Fn(&str)) {
    bytes(samples, |input| check(&String::from_utf8_lossy(input)));
}

fn damage(input: &mut Vec<u8>, other: &[u8], random: &mut Rng) {
    let mut range = |length: usize| {
        let start = random.usize(..=length);
        start..length.min(start + random.usize(..12))
    };
    let (place, piece) = (range(input.len()), &other[range(other.len())]);
    match random.u8(..6) {
        0 => input.truncate(place.start),
        1 => drop(input.drain(place)),
        2 => drop(input.splice(place.start..place.start, piece.repeat(random.usize(1..40)))),
        3 => input[place].fill(random.u8(..)),
        4 => input[place].iter_mut().take(1).for_each(|byte| *byte ^= 1 << random.u8(..8)),
        _ => drop(input.splice(place.start..place.start, TOKENS[random.usize(..TOKENS.len())].bytes())),
    }
}
